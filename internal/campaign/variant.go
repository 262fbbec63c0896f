package campaign

import (
	"github.com/clfuzz/clfuzz/drivers"
	"github.com/clfuzz/clfuzz/generator"
)

// variantFor draws the variant of the batch that starts with a case. In a fixed campaign
// a block of cases shares one, so that it is the same however they are packed. Any other
// steers variants as it does features: a known bug that one choice shows in most
// kernels hides the rest, and makes their packs dear to take apart.
func (c *Campaign) variantFor(d *device, number uint64) string {
	if c.conf.Cases != 0 {
		return d.info.DrawVariant(c.draw(number-number%generator.MaxPack, variantStream), nil)
	}
	factors := map[string]float64{}
	for name, weight := range d.family.variants.weights() {
		factors[string(name)] = weight
	}
	return d.info.DrawVariant(c.draw(number, variantStream), factors)
}

// choicesOf gives steering a variant's choices as features.
func choicesOf(info drivers.Info, variant string) (names []generator.Feature) {
	for _, choice := range info.Chosen(variant) {
		names = append(names, generator.Feature(choice.Name))
	}
	return names
}
