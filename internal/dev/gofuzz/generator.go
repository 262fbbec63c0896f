package gofuzz

import "github.com/clfuzz/clfuzz/generator"

// FuzzGenerator promises that any bytes give a case that the reference accepts
// at the first draft. The corpus that it grows serves "clfuzz fuzz --corpus".
func FuzzGenerator(data []byte) int {
	r, err := generator.FromBytes(data, generator.Options{})
	if err != nil {
		panic(err)
	}
	if r.Attempts > 1 {
		panic("the reference turned a draft down")
	}
	return 1
}
