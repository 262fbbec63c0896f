package campaign

import (
	"cmp"

	"github.com/clfuzz/clfuzz/drivers"
	"github.com/clfuzz/clfuzz/generator"
)

// An emphasis multiplies the weights of features.
type emphasis map[generator.Feature]float64

var (
	// A GPU's compiler has a second optimiser for dense code to reach. It unrolls nests and takes wide vectors apart, which is slow.
	onGPU = emphasis{denseCode: 1.58, "dense-sequences": 2.5, "dense-opaque": 1.4, "launch-wide": 15, "float-special": 2, "loop-nest": 0.5, "vector-wide": 0.5}
	// A CPU runtime's optimiser is LLVM's, which is well tried. Its own part is the making of loops over work-items.
	onCPU = emphasis{denseCode: 0.35, "helper": 1.3, "inline-attribute": 2, "private-array": 1.3, "sub-group": 1.5, "opencl-3.0": 2.5}
	// withChoice is by the name of a variant's choice. At its first level NVIDIA keeps every call, which hides dense code's operands.
	withChoice = map[string]emphasis{"nv-O1": {denseCode: 0.15, "dense-opaque": 0, "helper": 2}}
	// A case that has a build to itself may as well make use of it, and of the features that no pack can have.
	alone      = emphasis{"long": 15, denseCode: 0.45}
	afterSweep = emphasis{"builtin-math": 0.25, "builtin-common": 0.25, "builtin-geometric": 0.25}
)

func (e emphasis) apply(weights map[generator.Feature]float64) {
	for f, factor := range e {
		weights[f] = factor * cmp.Or(weights[f], 1)
	}
}

// steer leads the generator toward what the device has not been given, and away from what is known.
func (b *batch) steer(o *generator.Options) {
	d := b.device
	o.Off, o.Weights, o.Worth = d.avoidance.avoided(), d.family.steering.weights(), d.coverage.worth
	switch {
	case d.info.GPU:
		onGPU.apply(o.Weights)
	case d.info.Kind == drivers.Runtime:
		onCPU.apply(o.Weights)
	}
	for _, choice := range d.info.Chosen(b.variant) {
		withChoice[choice.Name].apply(o.Weights)
	}
	if b.size == 1 {
		alone.apply(o.Weights)
	}
	if d.sweep.pastScalars() {
		afterSweep.apply(o.Weights)
	}
	if b.careful {
		o.Off = append(o.Off, faultProne...)
	}
}
