package store

import (
	"context"
	"hash/crc32"
)

// A Form says what kind of text a specimen is.
type Form string

// The forms.
const (
	// Recipe is the notes of a generated case, as JSON.
	Recipe Form = "recipe"
	// Piece is an expression from a real kernel.
	Piece Form = "piece"
)

// CorpusSlots is how many specimens of one form a family has room for. A specimen's
// text decides its slot, and the later of two keeps it, so merged stores agree and stay as small.
const CorpusSlots = 512

// A Specimen is one entry of the corpus, from which campaigns make new cases.
type Specimen struct {
	Form Form
	Text string
}

// AddSpecimens adds to a family's corpus. It leaves out those of more than 16 KiB.
func (s *Store) AddSpecimens(ctx context.Context, family string, list ...Specimen) error {
	return s.write(ctx, func(t *tx) error {
		for _, x := range list {
			slot := int(crc32.ChecksumIEEE([]byte(x.Text)) % CorpusSlots)
			if len(x.Text) > maxProse {
				continue
			}
			if err := t.put(specimens.fact(family, string(x.Form), num(slot), stamp(t.now), x.Text)); err != nil {
				return err
			}
		}
		return nil
	})
}

// Specimens returns a family's corpus. Anyone may have written its texts.
func (s *Store) Specimens(ctx context.Context, family string) ([]Specimen, error) {
	return list(ctx, s, func(x *Specimen) args { return args{&x.Form, &x.Text} },
		"SELECT form, value FROM specimens WHERE family = ? ORDER BY form, slot", family)
}
