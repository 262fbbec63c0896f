package inputs

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/internal/oracle/reference"
)

// maxArgBytes bounds one argument given by a flag.
const maxArgBytes = 256 << 20

var errTooLarge = fmt.Errorf("an argument may have at most %d MiB", maxArgBytes>>20)

// parseArgs reads --arg flags, typed by the kernel's parameters.
func parseArgs(flags []string, kernel reference.Kernel) (map[int]corpus.Arg, error) {
	args := map[int]corpus.Arg{}
	for _, flag := range flags {
		name, text, ok := strings.Cut(flag, "=")
		if !ok {
			return nil, fmt.Errorf("--arg %s: write I=V[,V…][*COUNT], I=@FILE or I=local:BYTES", flag)
		}
		index := paramIndex(kernel, strings.TrimSpace(name))
		if index < 0 {
			return nil, fmt.Errorf("--arg %s: kernel %s has no parameter %s; it has %d, counted from 0",
				flag, kernel.Name, name, len(kernel.Params))
		}
		param := kernel.Params[index]
		arg, err := parseArg(text, param)
		if err != nil {
			return nil, fmt.Errorf("--arg %s: parameter %s has type %s: %w", flag, param.Name, param.Type, err)
		}
		args[index] = arg
	}
	return args, nil
}

func paramIndex(kernel reference.Kernel, name string) int {
	for i, p := range kernel.Params {
		if name == strconv.Itoa(i) || name == p.Name {
			return i
		}
	}
	return -1
}

func parseArg(text string, param reference.Param) (corpus.Arg, error) {
	size, isLocal := strings.CutPrefix(text, "local:")
	switch {
	case param.Kind == corpus.Image || param.Kind == corpus.Sampler:
		return corpus.Arg{}, errors.New("images and samplers can be given only in the file's header")
	case isLocal && param.Kind != corpus.Local:
		return corpus.Arg{}, errors.New("local:BYTES is for pointers to local memory")
	case param.Kind == corpus.Local:
		n, err := strconv.Atoi(size)
		if !isLocal || err != nil || n <= 0 || n > maxArgBytes {
			return corpus.Arg{}, errors.New("give its size, as in local:1024")
		}
		return corpus.Arg{Kind: corpus.Local, Type: param.Elem, Size: n}, nil
	}
	data, err := argBytes(text, param)
	switch {
	case err != nil:
		return corpus.Arg{}, err
	case param.Kind == corpus.Value && len(data) != param.Size:
		return corpus.Arg{}, fmt.Errorf("it takes %d bytes, and %d were given", param.Size, len(data))
	case len(data) == 0 || len(data)%param.Elem.Size() != 0:
		return corpus.Arg{}, fmt.Errorf("%d bytes are not one or more whole elements of %d bytes", len(data), param.Elem.Size())
	}
	return corpus.Arg{Kind: param.Kind, Type: param.Elem, Data: data}, nil
}

func argBytes(text string, param reference.Param) ([]byte, error) {
	if path, ok := strings.CutPrefix(text, "@"); ok {
		return readRaw(path)
	}
	list, countText, repeated := strings.Cut(text, "*")
	words := strings.Split(list, ",")
	for i := range words {
		words[i] = strings.TrimSpace(words[i])
	}
	for given := len(words); param.Elem.Lanes%given == 0 && len(words) < param.Elem.Lanes; {
		words = append(words, words[:given]...)
	}
	data, err := param.Elem.Encode(words)
	if err != nil || !repeated {
		return data, err
	}
	count, err := strconv.Atoi(strings.TrimSpace(countText))
	switch {
	case err != nil || count <= 0:
		return nil, fmt.Errorf("the count %q is not a positive number", countText)
	case count > maxArgBytes/param.Elem.Size():
		return nil, errTooLarge
	case count*param.Elem.Size() < len(data):
		return nil, fmt.Errorf("there are more values than the count, %d", count)
	}
	return cycle(data, count*param.Elem.Size()), nil
}

// cycle repeats pattern to exactly size bytes.
func cycle(pattern []byte, size int) []byte {
	return bytes.Repeat(pattern, size/len(pattern)+1)[:size]
}

func readRaw(path string) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(f, maxArgBytes+1))
	if len(data) > maxArgBytes {
		return nil, errTooLarge
	}
	return data, err
}
