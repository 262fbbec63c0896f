package generator

import (
	"slices"
)

// A Feature names one part of the language, or one family of idioms, that a
// case may be made with or without.
type Feature string

// Features lists every feature, sorted.
func Features() []Feature {
	var all featureSet
	for f := range featureTable {
		all.add(feature(f))
	}
	return all.names()
}

// A feature is an index into featureTable.
type feature uint8

// A theme is a group of features that a case may favour over the others.
type theme uint8

const (
	basics theme = iota // never favoured and never held back
	shapes              // decided by the shape, so that the members of a pack agree
	barriers
	idioms
	aggregates
	pointers
	vectors
	floats
	control
)

// favourites follows how often bug reports blame each theme.
var favourites = []theme{
	barriers, barriers, barriers, idioms, idioms, idioms, idioms,
	aggregates, aggregates, pointers, pointers, vectors, vectors, floats, floats, control,
}

type featureInfo struct {
	name    Feature
	theme   theme
	percent int // chance of being in a swarm, before themes and weights
	needs   []feature
}

// featureTable lists each feature after those that it needs. Recipes record
// positions in it, so new features go at the end.
var featureTable = []featureInfo{{}}

// always is the feature of rules that no swarm leaves out.
const always feature = 0

func define(name Feature, t theme, percent int, needs ...feature) feature {
	featureTable = append(featureTable, featureInfo{name, t, percent, needs})
	return feature(len(featureTable) - 1)
}

var (
	fCL20        = define("opencl-2.0", shapes, 12)
	fCL30        = define("opencl-3.0", shapes, 10)
	fLaunch2D    = define("launch-2d", shapes, 12)
	fLaunch3D    = define("launch-3d", shapes, 6)
	fLaunchWide  = define("launch-wide", shapes, 4)
	fOffset      = define("launch-offset", shapes, 6)
	fOptions     = define("option-harmless", shapes, 8)
	fMathOptions = define("option-fast-math", shapes, 4)
	fExactDivide = define("option-exact-divide", shapes, 5)

	fInt8       = define("int8", basics, 45)
	fInt16      = define("int16", basics, 45)
	fInt64      = define("int64", basics, 50)
	fBool       = define("bool", basics, 25)
	fDivide     = define("divide", basics, 40)
	fTernary    = define("ternary", basics, 70)
	fLogical    = define("logical", basics, 55)
	fBranch     = define("branch", basics, 85)
	fLoop       = define("loop", basics, 70)
	fHelper     = define("helper", basics, 40)
	fValueArg   = define("value-argument", basics, 40)
	fConstArgs  = define("constant-operands", basics, 30)
	fInteger    = define("builtin-integer", basics, 55)
	fSaturating = define("builtin-saturating", basics, 35)
	fMulHi      = define("builtin-multiply", basics, 35)
	fBitCount   = define("builtin-bits", basics, 40)
	fRelational = define("builtin-relational", basics, 30)
	fWorkItem   = define("builtin-work-item", basics, 20)
	fConvert    = define("convert", basics, 35)
	fConvertSat = define("convert-saturating", basics, 30)
	fAs         = define("reinterpret", basics, 20)

	fWhile       = define("loop-while", control, 45, fLoop)
	fBreak       = define("break-continue", control, 45, fLoop)
	fUnroll      = define("unroll-hint", control, 20, fLoop)
	fSwitch      = define("switch", control, 30)
	fGoto        = define("goto", control, 25)
	fReturn      = define("early-return", control, 30)
	fSideEffect  = define("side-effect", control, 25)
	fAttribute   = define("attribute", control, 20)
	fNoInline    = define("inline-attribute", control, 20, fHelper)
	fKernelCall  = define("kernel-call", control, 10)
	fEnum        = define("enum-sizeof", control, 15)
	fPrintf      = define("printf", control, 2)
	fFence       = define("fence", control, 6)
	fAtomic      = define("atomic", control, 20)
	fAtomic64    = define("atomic-64", control, 10, fAtomic, fInt64)
	fAtomicC11   = define("atomic-c11", control, 100)
	fChain       = define("idiom-chain", idioms, 45)
	fByteSwap    = define("idiom-byte-swap", idioms, 20)
	fRotate      = define("idiom-rotate", idioms, 30)
	fSelect      = define("idiom-select", idioms, 30)
	fOverflow    = define("idiom-overflow", idioms, 25)
	fSaturate    = define("idiom-saturate", idioms, 25)
	fCount       = define("idiom-bit-count", idioms, 20)
	fBitField    = define("idiom-bit-field", idioms, 30)
	fCarry       = define("idiom-carry", idioms, 30)
	fIdentity    = define("idiom-identity", idioms, 30)
	fMinMax      = define("idiom-min-max", idioms, 30)
	fLanes       = define("idiom-lanes", idioms, 25)
	fHash        = define("idiom-hash", idioms, 20)
	fRangeCheck  = define("idiom-range-check", idioms, 30)
	fCountLoop   = define("idiom-count-loop", idioms, 20, fLoop)
	fArray       = define("private-array", aggregates, 35)
	fArrayInit   = define("private-array-init", aggregates, 25, fArray)
	fArrayLoop   = define("idiom-array-loop", aggregates, 25, fLoop, fArray)
	fIndex       = define("dynamic-index", basics, 80)
	fStruct      = define("struct", aggregates, 35)
	fUnion       = define("union", aggregates, 20)
	fPacked      = define("struct-packed", aggregates, 15, fStruct)
	fDesignator  = define("designator", aggregates, 15, fStruct)
	fByValue     = define("struct-by-value", aggregates, 25, fStruct, fHelper)
	fStructInput = define("struct-buffer", aggregates, 12, fStruct)
	fTable       = define("constant-table", aggregates, 25)
	fPtrTable    = define("constant-pointer-table", aggregates, 6, fTable)
	fGlobalVar   = define("global-variable", aggregates, 50)

	fPointer     = define("pointer", pointers, 30)
	fPtrSelect   = define("pointer-select", pointers, 15, fPointer)
	fPtrWalk     = define("pointer-walk", pointers, 15, fPointer, fLoop)
	fPtrPtr      = define("pointer-to-pointer", pointers, 10, fPointer)
	fPtrStored   = define("pointer-in-aggregate", pointers, 14, fPointer)
	fString      = define("string", pointers, 6, fPointer, fInt8)
	fPtrBytes    = define("pointer-bytes", pointers, 12, fPointer, fInt8)
	fPtrParam    = define("pointer-parameter", pointers, 25, fHelper)
	fGlobalRow   = define("global-pointer", pointers, 25)
	fLocalRow    = define("local-pointer", pointers, 15)
	fConstantArg = define("constant-argument", pointers, 15)
	fRestrict    = define("restrict", pointers, 25)
	fVolatile    = define("volatile", pointers, 15)
	fGeneric     = define("generic-pointer", pointers, 60, fPointer)
	fVload       = define("vload", pointers, 18)
	fVstore      = define("vstore", pointers, 18)

	fVector     = define("vector", vectors, 35)
	fVector3    = define("vector-3", vectors, 20, fVector)
	fVectorWide = define("vector-wide", vectors, 15, fVector)
	fSwizzle    = define("swizzle-store", vectors, 25, fVector)
	fShuffle    = define("builtin-shuffle", vectors, 15, fVector)
	fAsLanes    = define("reinterpret-lanes", vectors, 15, fVector)

	fFloat     = define("float", floats, 25)
	fDouble    = define("double", floats, 15, fFloat)
	fSpecial   = define("float-special", floats, 20, fFloat)
	fDenormal  = define("float-denormal", floats, 6, fFloat)
	fContract  = define("float-contract", floats, 6, fFloat)
	fFloatDiv  = define("float-divide", floats, 10, fFloat)
	fHalf      = define("half-storage", floats, 14, fFloat, fInt16)
	fMath      = define("builtin-math", floats, 28, fFloat)
	fCommon    = define("builtin-common", floats, 10, fFloat)
	fGeometric = define("builtin-geometric", floats, 5, fFloat)

	fBarrier       = define("barrier", barriers, 12)
	fBarrierBranch = define("barrier-branch", barriers, 14, fBarrier, fBranch)
	fBarrierLoop   = define("barrier-loop", barriers, 14, fBarrier, fLoop)
	fBarrierHelper = define("barrier-helper", barriers, 8, fBarrier, fHelper)
	fBarrierExit   = define("barrier-exit", barriers, 8, fBarrier)
	fBarrierChain  = define("barrier-chain", barriers, 1, fBarrierBranch)
	fExchange      = define("exchange", barriers, 14, fBarrier)
	fBroadcast     = define("broadcast", barriers, 7, fBarrier)
	fGlobalShare   = define("exchange-global", barriers, 6, fExchange)
	fReduction     = define("reduction", barriers, 10, fBarrierLoop)
	fScan          = define("scan", barriers, 6, fBarrierLoop)
	fLocalAtomic   = define("atomic-local", barriers, 6, fBarrier)
	fAsyncCopy     = define("async-copy", barriers, 4, fBarrier)
	fCollective    = define("builtin-work-group", barriers, 30, fBarrier)

	fDense = define("dense", shapes, 55)
	fLarge = define("large", shapes, 1)
	// Only dense code, which large kernels have too, uses these.
	fDenseMemory = define("dense-memory", basics, 12)
	fPackedLanes = define("dense-packed", basics, 14)
	fMixed       = define("dense-mixed", basics, 8)
	fOpaque      = define("dense-opaque", basics, 45)
	fBursts      = define("dense-bursts", basics, 25)
	fNest        = define("loop-nest", basics, 10, fLoop)
	fFlow        = define("arbitrary-flow", basics, 8, fGoto)

	// Narrow operations lose most of a value, and so hide what went wrong before them.
	fOneWidth = define("dense-one-width", basics, 28)

	fHalfMath        = define("half", floats, 12, fFloat, fInt16)
	fSubGroup        = define("sub-group", barriers, 30, fBarrier)
	fSubGroupShuffle = define("sub-group-shuffle", barriers, 20, fSubGroup)
	fAtomicOrder     = define("atomic-order", control, 100, fAtomicC11)
	// Only cases that are not to be packed have these.
	fImage     = define("image", pointers, 20, fVector)
	fStructArg = define("struct-argument", aggregates, 20, fStruct)
	fLocalArg  = define("local-argument", basics, 35)
	fMacro     = define("macro", control, 20)

	fSequences = define("dense-sequences", basics, 22)
	// A varied kernel that is three times as long.
	fLong = define("long", basics, 4)

	fImageFormat  = define("image-format", pointers, 60, fImage)
	fPrintfFormat = define("printf-format", control, 3, fPrintf)
	// With the size of its sub-groups fixed, a kernel can call any of their functions. The features that follow are one for each extension.
	fSubGroupSize       = define("sub-group-size", barriers, 30, fSubGroup)
	fSubGroupVote       = define("sub-group-vote", barriers, 20, fSubGroupSize)
	fSubGroupBallot     = define("sub-group-ballot", barriers, 20, fSubGroupSize)
	fSubGroupArithmetic = define("sub-group-arithmetic", barriers, 20, fSubGroupSize)
	fSubGroupRelative   = define("sub-group-relative", barriers, 20, fSubGroupSize)
	fSubGroupCluster    = define("sub-group-cluster", barriers, 20, fSubGroupSize)
	fSubGroupRotate     = define("sub-group-rotate", barriers, 20, fSubGroupSize)
	fSubGroupTypes      = define("sub-group-types", barriers, 20, fSubGroupSize)
	fSubGroupIntel      = define("sub-group-intel", barriers, 20, fSubGroupSize)
)

// A featureSet has one bit for each feature.
type featureSet [3]uint64

func (s *featureSet) add(fs ...feature) {
	for _, f := range fs {
		s[f/64] |= 1 << (f % 64)
	}
}

func (s *featureSet) has(f feature) bool { return s[f/64]>>(f%64)&1 != 0 }

func (s *featureSet) meets(other featureSet) bool {
	for i, word := range s {
		if word&other[i] != 0 {
			return true
		}
	}
	return false
}

func (s *featureSet) names() []Feature {
	var names []Feature
	for f, info := range featureTable {
		if feature(f) != always && s.has(feature(f)) {
			names = append(names, info.name)
		}
	}
	slices.Sort(names)
	return names
}

// addDependents adds each feature that needs one in the set.
func (s *featureSet) addDependents() {
	for f, info := range featureTable {
		if slices.ContainsFunc(info.needs, s.has) {
			s.add(feature(f))
		}
	}
}

// addNeeds adds each feature that one in the set needs.
func (s *featureSet) addNeeds() {
	for f, info := range slices.Backward(featureTable) {
		if s.has(feature(f)) {
			s.add(info.needs...)
		}
	}
}

// on reports whether f is in the case's swarm.
func (g *gen) on(f feature) bool { return g.swarm.has(f) }

// maybe decides whether to use f here, and if so records that the kernel does.
func (g *gen) maybe(f feature, percent int) bool {
	if !g.on(f) || !g.percent(percent) {
		return false
	}
	g.used.add(f)
	return true
}

// uses is maybe without the chance.
func (g *gen) uses(f feature) bool {
	if g.on(f) {
		g.used.add(f)
	}
	return g.on(f)
}
