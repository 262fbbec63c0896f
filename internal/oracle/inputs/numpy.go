package inputs

import (
	"encoding/binary"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/clfuzz/clfuzz/internal/oracle/reference"
)

const numpyMagic = "\x93NUMPY"

var (
	numpyType  = regexp.MustCompile(`'descr':\s*'([<>|=])([a-zA-Z])(\d+)'`)
	numpyShape = regexp.MustCompile(`'shape':\s*\(([\d,\s]*)\)`)
)

// numpyArray returns the elements of a .npy file, in the order in which they are stored, as a host would pass them.
func numpyArray(file []byte, param reference.Param) ([]byte, error) {
	const version, longest = len(numpyMagic), len(numpyMagic) + 6
	errDamaged := errors.New("the NumPy file is damaged")
	if len(file) < longest {
		return nil, errDamaged
	}
	start, size := longest, int(binary.LittleEndian.Uint32(file[version+2:]))
	if file[version] == 1 {
		start, size = start-2, size&0xffff
	}
	if size > len(file)-start {
		return nil, errDamaged
	}
	header, data := string(file[start:start+size]), file[start+size:]
	t, shape := numpyType.FindStringSubmatch(header), numpyShape.FindStringSubmatch(header)
	if t == nil || shape == nil || t[1] == ">" || !strings.ContainsAny(t[2], "biufc") {
		return nil, errors.New("the NumPy array does not hold plain little-endian numbers; write its bytes with tofile()")
	}
	width, _ := strconv.Atoi(t[3])
	bytes := width
	for side := range strings.FieldsSeq(strings.ReplaceAll(shape[1], ",", " ")) {
		n, _ := strconv.Atoi(side)
		bytes *= n
	}
	if bytes != len(data) {
		return nil, errDamaged
	}
	if t[2] == "c" {
		width /= 2
	}
	if s := param.Elem.Scalar; s.Size() > 1 && (s.Size() != width || s.IsFloat() != (t[2] == "f" || t[2] == "c")) {
		return nil, fmt.Errorf("the NumPy array holds %s%s, not %s; convert it with astype()", t[2], t[3], s)
	}
	return data, nil
}
