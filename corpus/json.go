package corpus

import (
	"encoding/json"
	"math"
)

// MarshalJSON encodes the case as the bytes of its file, which need not be UTF-8.
func (c *Case) MarshalJSON() ([]byte, error) { return json.Marshal(c.Marshal()) }

// UnmarshalJSON reverses MarshalJSON.
func (c *Case) UnmarshalJSON(data []byte) error {
	var file []byte
	if err := json.Unmarshal(data, &file); err != nil {
		return err
	}
	parsed, err := Parse("", file)
	if err != nil {
		return err
	}
	*c = *parsed
	return nil
}

// jsonRange holds the bounds as bits, since JSON has no infinities.
type jsonRange struct {
	Scalar Scalar `json:"scalar"`
	Lo     uint64 `json:"lo,string"`
	Hi     uint64 `json:"hi,string"`
	NaN    bool   `json:"nan,omitempty"`
}

// MarshalJSON encodes the range exactly, infinite bounds included.
func (r Range) MarshalJSON() ([]byte, error) {
	return json.Marshal(jsonRange{r.Scalar, math.Float64bits(r.Lo), math.Float64bits(r.Hi), r.NaN})
}

// UnmarshalJSON reverses MarshalJSON.
func (r *Range) UnmarshalJSON(data []byte) error {
	var j jsonRange
	err := json.Unmarshal(data, &j)
	*r = Range{j.Scalar, math.Float64frombits(j.Lo), math.Float64frombits(j.Hi), j.NaN}
	return err
}
