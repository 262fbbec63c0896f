// Package gofuzz holds the go-fuzz targets for the code that reads users'
// files; "make gofuzz" runs them. Each panics if its promise is broken, and
// returns 1 for an input that was accepted.
package gofuzz

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/internal/clc/check"
	"github.com/clfuzz/clfuzz/internal/clc/syntax"
)

// config lets the input's length choose the version, and lets it include itself as "self.h".
func config(data []byte) *syntax.Config {
	return &syntax.Config{
		Version: []int{120, 120, 200, 110}[len(data)%4], Images: true, Extensions: []string{"cl_khr_fp64", "cl_khr_fp16"},
		ReadFile: func(path string) ([]byte, error) {
			if path != "self.h" {
				return nil, fs.ErrNotExist
			}
			return data, nil
		},
	}
}

// refused makes sure that an error can be shown.
func refused(err error) int {
	if e := (*syntax.Error)(nil); !errors.As(err, &e) || e.Error() == "" {
		panic(fmt.Sprintf("a refusal without a reason: %#v", err))
	}
	return 0
}

// FuzzPreprocessor promises that any text is expanded or refused, and split into tokens in order.
func FuzzPreprocessor(data []byte) int {
	end := 0
	for _, t := range syntax.Tokenize(string(data)) {
		if t.Start < end || t.End <= t.Start || t.End > len(data) {
			panic(fmt.Sprintf("the token %v is out of place", t))
		}
		end = t.End
	}
	if _, err := syntax.Preprocess("k.cl", string(data), config(data)); err != nil {
		return refused(err)
	}
	return 1
}

// FuzzParser promises that a tree can be copied, placed in its file and printed.
func FuzzParser(data []byte) int {
	f, err := syntax.Parse("k.cl", string(data), config(data))
	if err != nil {
		return refused(err)
	}
	if c := syntax.Clone(f); !syntax.Equal(f, c) || syntax.Print(f) != syntax.Print(c) {
		panic("the copy differs")
	}
	syntax.Inspect(f, func(n syntax.Node) bool {
		if r, ok := f.Sources.Range(n); ok && (r.Start > r.End || r.End > len(f.Sources.Text(r.File))) {
			panic(fmt.Sprintf("the range %v is out of place", r))
		}
		return true
	})
	return 1
}

// FuzzChecker promises that a portable program prints as one with the same
// tree, and that whatever passes the checker passes it again.
func FuzzChecker(data []byte) int {
	c := config(data)
	p, err := check.Source("k.cl", string(data), c)
	if err != nil {
		return refused(err)
	}
	if _, err := check.File(p.File, c); err != nil {
		panic(err)
	}
	if !p.Portable {
		return 0
	}
	again, err := check.Source("printed.cl", syntax.Print(p.File), c)
	if err != nil {
		panic(err)
	}
	if !syntax.Equal(p.File, again.File) {
		panic("what was printed gives another tree")
	}
	return 1
}

// FuzzHeader promises that a case that was read can be written, and read again unchanged.
func FuzzHeader(data []byte) int {
	c, err := corpus.Parse("k.cl", data)
	if err != nil {
		return 0
	}
	written := c.Marshal()
	again, err := corpus.Parse("k.cl", written)
	if err != nil {
		panic(err)
	}
	if !bytes.Equal(again.Marshal(), written) {
		panic("the case changed when it was written and read")
	}
	return 1
}
