package store

import (
	"bytes"
	"compress/flate"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
)

// maxBlob bounds a case or its evidence, as JSON.
const maxBlob = 256 << 20

// A blob is a value too large for a cell. The zero blob stands for none.
type blob struct {
	id   string
	size int    // of the JSON
	data []byte // deflated
}

// A compressor takes a megabyte to make.
var compressors = sync.Pool{New: func() any {
	w, _ := flate.NewWriter(nil, flate.BestSpeed) // it fails only on a bad level
	return w
}}

// pack makes a blob of a value, and no blob of nil.
func pack[T any](value *T) (blob, error) {
	if value == nil {
		return blob{}, nil
	}
	text, err := json.Marshal(value)
	if err != nil {
		return blob{}, err
	}
	if len(text) > maxBlob {
		return blob{}, fmt.Errorf("%w: a case or its output is over %d MiB, too large to store", ErrBadValue, maxBlob>>20)
	}
	var data bytes.Buffer
	w := compressors.Get().(*flate.Writer)
	defer compressors.Put(w)
	w.Reset(&data)
	_, err = w.Write(text)
	err = errors.Join(err, w.Close())
	return blob{digest(64, string(text)), len(text), data.Bytes()}, err
}

// unpack decodes deflated JSON of at most limit bytes, and returns the blob that it is.
func unpack[T any](data []byte, limit int, into *T) (blob, error) {
	text, err := io.ReadAll(io.LimitReader(flate.NewReader(bytes.NewReader(data)), int64(limit)+1))
	if err != nil {
		return blob{}, err
	}
	if len(text) > limit {
		return blob{}, errors.New("its content is too large")
	}
	return blob{digest(64, string(text)), len(text), data}, json.Unmarshal(text, into)
}

func (t *tx) putBlob(b blob) error {
	if b.id == "" {
		return nil
	}
	return t.exec("INSERT INTO blobs VALUES (?, ?, ?) ON CONFLICT DO NOTHING", b.id, b.size, b.data)
}

func (t *tx) blob(id string) (blob, error) {
	b := blob{id: id}
	err := t.scan("SELECT size, data FROM blobs WHERE id = ?", args{id}, &b.size, &b.data)
	if err == nil && b.data == nil {
		err = damaged(errors.New("a blob is missing"))
	}
	return b, err
}

// blobOf returns a blob that a fact carries, or else the stored one.
func (t *tx) blobOf(f fact, id string) (blob, error) {
	if i := slices.IndexFunc(f.blobs, func(b blob) bool { return b.id == id }); i >= 0 {
		return f.blobs[i], nil
	}
	return t.blob(id)
}

// load returns the value that a cell names, or nil if the cell is empty.
func load[T any](t *tx, id string) (*T, error) {
	if id == "" {
		return nil, nil
	}
	stored, err := t.blob(id)
	if err != nil {
		return nil, err
	}
	value := new(T)
	if found, err := unpack(stored.data, maxBlob, value); err != nil || found.id != id {
		return nil, damaged(errors.New("a blob does not match its checksum"))
	}
	return value, nil
}

// digest names some strings in so many hexadecimal digits.
func digest(digits int, parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:])[:digits]
}
