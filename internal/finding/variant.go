package finding

// A Spread says which choices of one axis show a failure, while the other axes stay as the case has them.
type Spread struct {
	Axis   string   `json:"axis"`
	Fails  []string `json:"fails"`
	Passes []string `json:"passes,omitempty"`
	// Unknown are those that fail in another way, or cannot be tried.
	Unknown []string `json:"unknown,omitempty"`
}

// OptIn names the part of the compiler that the case's variant switches on, and that is otherwise off; "" for none.
func (f Finding) OptIn() string {
	if f.Case == nil {
		return ""
	}
	for _, choice := range f.Device.Chosen(f.Case.Variant) {
		if choice.OptIn != "" {
			return choice.OptIn
		}
	}
	return ""
}
