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
		data, err := readRaw(path)
		if err != nil || !bytes.HasPrefix(data, []byte(numpyMagic)) {
			return data, err
		}
		return numpyArray(data, param)
	}
	list, countText, repeated := strings.Cut(text, "*")
	words, err := listedValues(list)
	if err != nil {
		return nil, err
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

// listedValues splits values at commas, and counts out each FIRST..LAST.
func listedValues(list string) (words []string, err error) {
	const longest = 1 << 22
	for word := range strings.SplitSeq(list, ",") {
		from, to, isRange := strings.Cut(strings.TrimSpace(word), "..")
		if !isRange {
			words = append(words, from)
			continue
		}
		first, errFirst := strconv.ParseInt(from, 0, 33)
		last, errLast := strconv.ParseInt(to, 0, 33)
		if errFirst != nil || errLast != nil || last < first || last-first+int64(len(words)) >= longest {
			return nil, fmt.Errorf("%.40s is not a rising range of at most %d integers, such as 0..63", word, longest)
		}
		words = append(words, counting(first, last)...)
	}
	return words, nil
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
