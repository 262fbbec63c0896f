package generator

import (
	"bytes"
	"compress/flate"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"strconv"
	"strings"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/oracle/reference"
)

// Again makes a case once more from the Notes that this package gave it. That of a pack has no Features or Feeds.
func Again(notes map[string]string) (*Result, error) {
	if err := checkVersion(notes); err != nil {
		return nil, err
	}
	again := generatedAgain
	if notes["members"] != "" {
		again = packAgain
	} else if notes["mutant"] != "" {
		again = mutantAgain
	}
	result, err := again(notes)
	if err != nil {
		return nil, err
	}
	result.Case.Notes = maps.Clone(notes)
	return result, nil
}

func damaged(err error) error { return fmt.Errorf("the case's notes are damaged: %w", err) }

func generatedAgain(notes map[string]string) (*Result, error) {
	r, err := parseRecipe(notes)
	if err != nil {
		return nil, err
	}
	return r.accepted(r.target())
}

func memberPrefix(i int) string { return "member" + strconv.Itoa(i) + "_" }

// packNotes holds each member's own, under a prefix.
func packNotes(members []*Result) map[string]string {
	notes := map[string]string{"generator": strconv.Itoa(Version), "members": strconv.Itoa(len(members))}
	for i, m := range members {
		for key, value := range m.Case.Notes {
			notes[memberPrefix(i)+key] = value
		}
	}
	return notes
}

func packAgain(notes map[string]string) (*Result, error) {
	n, err := strconv.Atoi(notes["members"])
	if err != nil || n < 1 || n > MaxPack {
		return nil, damaged(fmt.Errorf("no pack has %s members", notes["members"]))
	}
	members := make([]*Result, n)
	var target corpus.Target
	for i := range members {
		own := map[string]string{}
		for key, value := range notes {
			if key, ok := strings.CutPrefix(key, memberPrefix(i)); ok {
				own[key] = value
			}
		}
		r, err := parseRecipe(own)
		if err == nil {
			target = r.target()
			members[i], err = r.accepted(target)
		}
		if err != nil {
			return nil, fmt.Errorf("member %d: %w", i, err)
		}
	}
	p, err := NewPack(members)
	if err != nil {
		return nil, err
	}
	j := judge(p.Case, target, reference.Options{MaxSteps: MaxPack * maxSteps}).Judgement
	reference.FillWant(p.Case, j)
	return &Result{Case: p.Case, Judgement: j, Tokens: syntax.CountTokens(p.Case.Source), Attempts: 1}, nil
}

// A parent is all that Mutate was given. A mutant's notes hold it, since the case may have been anybody's.
type parent struct {
	Case   *corpus.Case
	Seed   uint64
	Target corpus.Target
	Off    []Feature
}

// maxParent bounds a parent, as JSON. The mutant of a larger one cannot be made again.
const maxParent = 4 << 20

func mutantNotes(p parent, mutant *corpus.Case) map[string]string {
	notes := map[string]string{
		"generator": strconv.Itoa(Version), "mutant": fmt.Sprintf("of %.12s by seed %d", p.Case.Hash(), p.Seed), "hash": mutant.Hash(),
	}
	bare := *p.Case
	bare.Source, bare.Notes, p.Case = p.Case.Body(), nil, &bare
	if text, err := json.Marshal(p); err == nil && len(text) <= maxParent {
		var packed bytes.Buffer
		w, _ := flate.NewWriter(&packed, flate.BestSpeed) // it fails only on a bad level, and a Buffer never does
		_, _ = w.Write(text)
		_ = w.Close()
		notes["parent"] = base64.RawURLEncoding.EncodeToString(packed.Bytes())
	}
	return notes
}

func mutantAgain(notes map[string]string) (*Result, error) {
	if notes["parent"] == "" {
		return nil, errors.New("the case is a mutant whose header does not hold its parent: either that was too large, or release 0.1.0 made it, which cannot make it again either")
	}
	var p parent
	packed := base64.NewDecoder(base64.RawURLEncoding, strings.NewReader(notes["parent"]))
	if err := json.NewDecoder(io.LimitReader(flate.NewReader(packed), maxParent)).Decode(&p); err != nil {
		return nil, damaged(err)
	}
	if p.Case == nil {
		return nil, damaged(errors.New("the parent has no case"))
	}
	result, err := Mutate(p.Case, p.Seed, Options{Target: p.Target, Off: p.Off})
	if err == nil && result.Case.Hash() != notes["hash"] {
		return nil, errors.New("this release varies the mutant's parent in another way; use the release that made it")
	}
	return result, err
}
