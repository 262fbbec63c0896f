package drivers

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"strings"
)

// An Axis is one way in which a compiler's command or settings can vary, such as the processor
// that it compiles for. The first choice is the default.
//
// A variant takes one choice from each axis. It is written as the names of those
// that are not the default, as in "gfx942 O3", and a case keeps it in its Variant.
type Axis struct {
	Name    string   `json:"name"`
	Choices []Choice `json:"choices"`
}

// ProcessorAxis is the name of the axis that chooses the hardware.
const ProcessorAxis = "processor"

// A Choice is one value of an Axis.
type Choice struct {
	Name string `json:"name"`
	// Flags go into an offline compiler's command, or a runtime's build options.
	Flags []string `json:"flags,omitempty"`
	// Env is added to a runtime's environment, as K=V.
	Env []string `json:"env,omitempty"`
	// Weight is how often it is drawn, against the other choices of its axis.
	Weight int `json:"weight"`
	// OptIn names a part of the compiler that is off unless it is asked for.
	OptIn string `json:"opt_in,omitempty"`
	// Only lists the choices of another axis that it goes with; empty for all.
	Only []string `json:"only,omitempty"`
	// Library names the built-in functions that it links in.
	Library string `json:"library,omitempty"`
	// Format is what a runner must take to run the output, if the choice decides that.
	Format string `json:"format,omitempty"`
}

// Chosen returns the choice that a variant makes on each axis. Names that the device lacks are passed over.
func (i Info) Chosen(variant string) []Choice {
	names := strings.Fields(variant)
	chosen := make([]Choice, len(i.Axes))
	for n, axis := range i.Axes {
		if len(axis.Choices) > 0 { // an Info from another machine's store may hold anything
			chosen[n] = axis.Choices[max(0, slices.IndexFunc(axis.Choices, func(c Choice) bool { return slices.Contains(names, c.Name) }))]
		}
	}
	return chosen
}

// Settings returns the flags and the environment that a variant's choices add.
func (i Info) Settings(variant string) (flags, env []string) {
	for _, choice := range i.Chosen(variant) {
		flags, env = append(flags, choice.Flags...), append(env, choice.Env...)
	}
	return flags, env
}

// Offers reports whether the device has every choice of a variant, and they go together.
func (i Info) Offers(variant string) bool {
	chosen := i.Chosen(variant)
	made := func(name string) bool {
		return slices.ContainsFunc(chosen, func(c Choice) bool { return c.Name == name })
	}
	return !slices.ContainsFunc(strings.Fields(variant), func(name string) bool { return !made(name) }) &&
		!slices.ContainsFunc(chosen, func(c Choice) bool { return len(c.Only) > 0 && !slices.ContainsFunc(c.Only, made) })
}

// With returns a variant with another choice on one axis.
func (i Info) With(variant string, axis int, choice Choice) string {
	var names []string
	for n, c := range i.Chosen(variant) {
		if n == axis {
			c = choice
		}
		if c.Name != i.Axes[n].Choices[0].Name {
			names = append(names, c.Name)
		}
	}
	return strings.Join(names, " ")
}

// Linked names the libraries of built-in functions that a variant's command links in.
func (i Info) Linked(variant string) string {
	library := i.Library
	for _, c := range i.Chosen(variant) {
		library = cmp.Or(library, c.Library)
	}
	return library
}

// DrawVariant picks a variant by the weights of its choices, each multiplied by its name's entry in factors, if it has one.
func (i Info) DrawVariant(seed uint64, factors map[string]float64) string {
	random, variant := rand.New(rand.NewPCG(seed, 0)), ""
	for n, axis := range i.Axes {
		drawn, total := variant, 0.0
		for _, c := range axis.Choices {
			with, weight := i.With(variant, n, c), float64(c.Weight)*cmp.Or(factors[c.Name], 1)
			if !i.Offers(with) {
				continue
			}
			if total += weight; random.Float64()*total < weight {
				drawn = with
			}
		}
		variant = drawn
	}
	return variant
}
