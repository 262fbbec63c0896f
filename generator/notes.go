package generator

import (
	"cmp"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

const recipeFormat = "swarm=%s banned=%s shape=%d std=%d group=%d bits=%d denormals=%t invalid=%t"

func (r *recipe) notes() map[string]string {
	notes := map[string]string{
		"generator": strconv.Itoa(Version),
		"seed":      strconv.FormatUint(r.seed, 10),
		"recipe": fmt.Sprintf(recipeFormat, r.swarm.text(), r.banned.text(),
			r.shape, r.version, r.maxGroup, r.addressBits, r.denormals, r.invalid),
	}
	if len(r.data) > 0 {
		notes["choices"] = hex.EncodeToString(r.data)
	}
	if r.draft > 0 {
		notes["draft"] = strconv.Itoa(r.draft)
	}
	if r.sweep > 0 {
		notes["sweep"] = strconv.Itoa(r.sweep)
	}
	if r.swarm.has(fSubGroupSize) {
		notes["subgroup"] = strconv.Itoa(r.subGroupSize)
	}
	for _, p := range r.pieces {
		notes["pieces"] = strings.TrimPrefix(notes["pieces"]+pieceJoint+string(p), pieceJoint)
	}
	return notes
}

// checkVersion says why this generator cannot make the case that has these notes, if it cannot.
func checkVersion(notes map[string]string) error {
	text := notes["generator"]
	version, err := strconv.Atoi(text)
	switch {
	case text == "":
		return errors.New("the case does not say that the generator made it")
	case err != nil || version < 1 || version > Version:
		return fmt.Errorf("the case was made by generator %s, and this release has generators 1 to %d; a later release can make it again", text, Version)
	}
	return nil
}

// firstFeatureAfter is by a generator's version. All that has come since hangs on the
// features from there on, so without them its recipes mean what they did.
var firstFeatureAfter = map[string]feature{"1": fDense, "2": fSequences}

func parseRecipe(notes map[string]string) (recipe, error) {
	var r recipe
	if err := checkVersion(notes); err != nil {
		return r, err
	}
	var seedErr, dataErr, draftErr, sweepErr, sizeErr error
	var swarm, banned string
	r.seed, seedErr = strconv.ParseUint(notes["seed"], 10, 64)
	r.data, dataErr = hex.DecodeString(notes["choices"])
	r.draft, draftErr = strconv.Atoi(cmp.Or(notes["draft"], "0"))
	r.sweep, sweepErr = strconv.Atoi(cmp.Or(notes["sweep"], "0"))
	r.subGroupSize, sizeErr = strconv.Atoi(cmp.Or(notes["subgroup"], "0"))
	if notes["pieces"] != "" {
		for text := range strings.SplitSeq(notes["pieces"], pieceJoint) {
			r.pieces = append(r.pieces, Piece(text))
		}
	}
	_, err := fmt.Sscanf(notes["recipe"], recipeFormat, &swarm, &banned, &r.shape, &r.version, &r.maxGroup, &r.addressBits, &r.denormals, &r.invalid)
	if err := errors.Join(seedErr, dataErr, draftErr, sweepErr, sizeErr, err, r.swarm.parse(swarm), r.banned.parse(banned)); err != nil {
		return r, damaged(err)
	}
	if first, older := firstFeatureAfter[notes["generator"]]; older {
		for f := first; int(f) < len(featureTable); f++ {
			r.banned.add(f)
		}
	}
	if !r.consistent() {
		return r, damaged(errors.New("the generator never writes such a recipe"))
	}
	return r, nil
}

func (r *recipe) consistent() bool {
	swarm, banned := r.swarm, r.banned
	swarm.add(always)
	swarm.addNeeds()
	banned.addDependents()
	return swarm == r.swarm && banned == r.banned && !swarm.meets(banned) &&
		r.sweep >= 0 && (r.sweep == 0 || r.sweep <= SweepLength(true)) && !slices.ContainsFunc(r.pieces, func(p Piece) bool { return p.check() != nil }) &&
		(!swarm.has(fSubGroupSize) || slices.Contains(subGroupSizes, r.subGroupSize)) &&
		r.maxGroup >= 1 && r.maxGroup <= widestGroup && slices.Contains([]int{110, 120, 200, 300}, r.version)
}

// text spells the set as words in hexadecimal, the highest first.
func (s *featureSet) text() string {
	var words []string
	for _, word := range slices.Backward(s[:]) {
		words = append(words, strconv.FormatUint(word, 16))
	}
	return strings.Join(words, ":")
}

func (s *featureSet) parse(text string) (err error) {
	words := strings.Split(text, ":")
	if len(words) > len(s) {
		return fmt.Errorf("%q names too many features", text)
	}
	for i, word := range words {
		if s[len(words)-1-i], err = strconv.ParseUint(word, 16, 64); err != nil {
			return err
		}
	}
	return nil
}
