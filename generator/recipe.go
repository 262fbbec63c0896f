package generator

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/clfuzz/clfuzz/corpus"
)

// A recipe is all that decides a case. Options boil down to one, and a case's
// notes record it, so that neither weights nor a whole Target need be kept.
type recipe struct {
	seed  uint64
	data  []byte // choices to use before the seed's
	shape uint64
	// draft is the first to try of the drafts that the seed gives.
	draft int
	// sweep is 1 more than the case's place in the sweep, or 0.
	sweep  int
	pieces []Piece
	// swarm is what the case is built from. Features that are in neither set
	// may still turn up, as the 64-bit half of a 32-bit carry does.
	swarm, banned featureSet
	version       int
	maxGroup      int
	// subGroupSize is the one to ask for, if the swarm has fSubGroupSize.
	subGroupSize int
	addressBits  int
	denormals    bool
	invalid      bool
}

// extensionOf gives the extension that a feature needs in every version.
var extensionOf = map[feature]string{
	fDouble: "cl_khr_fp64", fAtomic64: "cl_khr_int64_extended_atomics",
	fHalfMath: "cl_khr_fp16", fSubGroupShuffle: "cl_khr_subgroup_shuffle",
	fSubGroupSize: "cl_intel_required_subgroup_size", fSubGroupIntel: "cl_intel_subgroups",
	fSubGroupVote: "cl_khr_subgroup_non_uniform_vote", fSubGroupBallot: "cl_khr_subgroup_ballot",
	fSubGroupArithmetic: "cl_khr_subgroup_non_uniform_arithmetic", fSubGroupRelative: "cl_khr_subgroup_shuffle_relative",
	fSubGroupCluster: "cl_khr_subgroup_clustered_reduce", fSubGroupRotate: "cl_khr_subgroup_rotate",
	fSubGroupTypes: "cl_khr_subgroup_extended_types",
}

// optionalIn30 gives the features that came with 2.0, and the macro that says that a 3.0 device has kept each.
var optionalIn30 = map[feature]string{
	fGeneric:     "__opencl_c_generic_address_space",
	fGlobalVar:   "__opencl_c_program_scope_global_variables",
	fCollective:  "__opencl_c_work_group_collective_functions",
	fAtomicC11:   "__opencl_c_atomic_scope_device",
	fAtomicOrder: "__opencl_c_atomic_order_acq_rel",
	fSubGroup:    "__opencl_c_subgroups",
}

// subGroupsIn20 is the extension that gives OpenCL C 2.0 its sub-groups.
const subGroupsIn20 = "cl_khr_subgroups"

// widestGroup is the most work-items that a group ever has.
const widestGroup = 64

func newRecipe(seed uint64, data []byte, o Options) (recipe, error) {
	t := o.Target
	r := recipe{
		seed: seed, shape: o.Shape, invalid: o.Invalid,
		maxGroup: widestGroup, addressBits: t.AddressBits, denormals: t.Denormals,
	}
	for _, limit := range []int{t.MaxGroupSize, t.MaxItemSizes[0], t.MaxItemSizes[1]} {
		if limit > 0 {
			r.maxGroup = min(r.maxGroup, limit)
		}
	}
	if err := r.banByName(o); err != nil {
		return r, err
	}
	r.banByTarget(t)
	c := newChoices(seed, swarmStream, data)
	shaper := c
	if o.Shape != 0 {
		shaper = newChoices(o.Shape, shapeStream, nil)
	}
	r.thin(shaper, c, o.Weights)
	r.draw(shaper, o.Weights, func(t theme) int { return when(t == shapes, 100, 0) })
	dense := r.swarm.has(fDense) || r.swarm.has(fLarge)
	// What a wrong rule of the optimiser does often shows for few inputs, and each work-item has its own.
	if dense && !r.swarm.has(fLarge) && !r.banned.has(fLaunchWide) && shaper.percent(70) {
		r.swarm.add(fLaunchWide)
	}
	favourite, density := pick(c, favourites), oneOf(c, 25, 50, 50, 90)
	if o.Shape != 0 {
		// One barrier makes a CPU compiler cut the whole kernel into regions,
		// so the cases that have any are kept to packs of their own.
		if pick(shaper, favourites) == barriers {
			favourite = barriers
		} else {
			r.banned.add(fBarrier)
		}
	}
	r.settleSubGroupSize(t)
	r.settleVersion(t)
	r.draw(c, o.Weights, func(t theme) int {
		switch t {
		case shapes:
			return 0
		case basics:
			return when(dense, 150, 100) // it draws few operations from what it may have
		case favourite:
			return 250
		default:
			return density
		}
	})
	r.swarm.add(always)
	r.swarm.addNeeds()
	r.data = c.data
	if dense {
		r.takePieces(newChoices(seed, mutationStream, nil), o.Pieces)
	}
	return r, nil
}

func when[T any](cond bool, yes, no T) T {
	if cond {
		return yes
	}
	return no
}

func (r *recipe) banByName(o Options) error {
	for _, name := range o.Off {
		f := slices.IndexFunc(featureTable, func(info featureInfo) bool { return info.name == name })
		if f <= 0 {
			return fmt.Errorf("the generator has no feature %q", name)
		}
		r.banned.add(feature(f))
	}
	return nil
}

func (r *recipe) banByTarget(t corpus.Target) {
	supported := map[feature]bool{
		fCL20:        slices.Contains(t.Versions, 200),
		fCL30:        slices.Contains(t.Versions, 300),
		fExactDivide: t.ExactDivide,
		fDenormal:    t.Denormals,
		fFloat:       !t.Embedded, // which may round towards zero and lack infinities
		fInt64:       !t.Embedded || t.Has("cles_khr_int64"),
		fLaunch3D:    r.shape == 0 && t.MaxItemSizes[2] != 1, // a pack takes the third dimension for itself
		fDense:       !r.invalid,
		fLarge:       !r.invalid && r.shape == 0,
		fImage:       t.Images && r.shape == 0,
		fStructArg:   r.shape == 0,
		fLocalArg:    r.shape == 0,
		fMacro:       r.shape == 0,
	}
	for f, extension := range extensionOf {
		supported[f] = t.Has(extension) && (f != fHalfMath || !t.HalfToZero)
	}
	for f, ok := range supported {
		if !ok {
			r.banned.add(f)
		}
	}
}

// subGroupSizes are those that a kernel may ask for, the likeliest twice.
var subGroupSizes = []int{4, 8, 8, 16, 32}

// settleSubGroupSize draws one that the device has, and the same for all the members of a pack.
func (r *recipe) settleSubGroupSize(t corpus.Target) {
	sizes := slices.DeleteFunc(slices.Clone(subGroupSizes), func(n int) bool {
		return n > r.maxGroup || t.SubGroupSizes != nil && !slices.Contains(t.SubGroupSizes, n)
	})
	if len(sizes) == 0 {
		r.banned.add(fSubGroupSize)
		return
	}
	r.subGroupSize = pick(newChoices(cmp.Or(r.shape, r.seed), mutationStream, nil), sizes)
}

// settleVersion chooses the language version, and bans what it and the build options rule out.
func (r *recipe) settleVersion(t corpus.Target) {
	switch {
	case r.swarm.has(fCL20):
		r.version = 200
	case r.swarm.has(fCL30):
		r.version = 300
	case len(t.Versions) == 0 || slices.Contains(t.Versions, 120):
		r.version = 120
	default:
		r.version = 110
		r.banned.add(fPrintf, fOptions)
	}
	for f, macro := range optionalIn30 {
		if r.version < 200 || r.version == 300 && !t.Has(macro) {
			r.banned.add(f)
		}
	}
	if r.version == 200 && !t.Has(subGroupsIn20) {
		r.banned.add(fSubGroup)
	}
	if r.swarm.has(fMathOptions) {
		r.banned.add(fFloat)
	}
	if r.banned.has(fInt64) {
		r.banned.add(fDouble) // comparing vectors of double gives vectors of long
	}
	r.banned.addDependents()
}

// thin applies the weights below 1. Only a ban keeps a feature from coming in with one that needs it.
func (r *recipe) thin(shaper, c *choices, weights map[Feature]float64) {
	for f, info := range featureTable {
		roll := float64(when(info.theme == shapes, shaper, c).word()>>11) / (1 << 53)
		if w, ok := weights[info.name]; ok && roll >= w && feature(f) != always {
			r.banned.add(feature(f))
		}
	}
}

// draw adds features to the swarm. scale is in percent.
func (r *recipe) draw(c *choices, weights map[Feature]float64, scale func(theme) int) {
	for f, info := range featureTable {
		chance := float64(info.percent*scale(info.theme)) / 100
		if chance == 0 {
			continue
		}
		chance *= max(weights[info.name], 1)
		if float64(c.below(250)) < 2.5*chance && !r.banned.has(feature(f)) {
			r.swarm.add(feature(f))
		}
	}
}

// target returns a Target that judges the recipe's case as the one that it was made for did.
func (r *recipe) target() corpus.Target {
	t := corpus.DefaultTarget()
	t.AddressBits, t.Denormals, t.HalfDenormals = r.addressBits, r.denormals, r.denormals
	return t
}
