package generator

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/internal/dev/devicetest"
	"github.com/clfuzz/clfuzz/internal/oracle/reference"
)

func mustGenerate(t testing.TB, seed uint64, o Options) *Result {
	t.Helper()
	r, err := Generate(seed, o)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func verdictOn(c *corpus.Case) *reference.Ruling {
	return judge(c, corpus.DefaultTarget(), reference.Options{})
}

// favouring weights every feature alike, but for those that exclude others.
func favouring(weight float64) map[Feature]float64 {
	weights := map[Feature]float64{}
	for _, info := range featureTable {
		if info.theme != shapes {
			weights[info.name] = weight
		}
	}
	return weights
}

func TestFirstDraftsAreDefined(t *testing.T) {
	full := corpus.DefaultTarget()
	full.Extensions = append(full.Extensions, slices.Collect(maps.Values(optionalIn30))...)
	for name, o := range map[string]Options{
		"full":     {Target: full},
		"large":    {Target: corpus.Target{AddressBits: 64, Versions: []int{120}, MaxIterations: 65535}, Weights: map[Feature]float64{"large": 100, "loop-nest": 3, "arbitrary-flow": 3}},
		"crowded":  {Target: full, Weights: favouring(4)},
		"llvmpipe": {Target: corpus.Target{AddressBits: 64, Versions: []int{110, 120, 300}, MaxIterations: 65535, LocalMemory: 32 << 10}},
		"embedded": {Target: corpus.Target{AddressBits: 32, Versions: []int{100, 110}, Embedded: true, MaxGroupSize: 2}},
	} {
		t.Run(name, func(t *testing.T) {
			for seed := range uint64(when(name == "large", 8, 300) / when(testing.Short(), 8, 1)) {
				r, err := newRecipe(seed, nil, o)
				if err != nil {
					t.Fatal(err)
				}
				d := r.write(0, o.Target)
				if err := r.finish(d); err != nil {
					t.Fatalf("seed %d: %v\n%s", seed, err, d.Case.Source)
				}
			}
		})
	}
}

func TestNoSubscriptReadsAnAtomicsCell(t *testing.T) {
	r, err := Again(map[string]string{"generator": "2", "seed": "5018600",
		"recipe": "swarm=408:4a02084a08104867:410032dd827fd801 banned=70:100001001000400:400000000200 shape=0 std=120 group=64 bits=64 denormals=false invalid=false"})
	if err != nil {
		t.Fatal(err)
	}
	if r.Attempts != 1 || !strings.Contains(r.Case.Source, "atomic_") {
		t.Errorf("it took %d drafts:\n%s", r.Attempts, r.Case.Source)
	}
}

func TestCasesAreDenseAndReachEveryFeature(t *testing.T) {
	devicetest.Slow(t)
	unseen := Features()
	see := func(r *Result) {
		unseen = slices.DeleteFunc(unseen, func(f Feature) bool { return slices.Contains(r.Features, f) })
	}
	for seed := range uint64(300) {
		see(mustGenerate(t, seed, withFixedSubGroups(0)))
	}
	var tokens []int
	for seed := range uint64(1500) {
		r := mustGenerate(t, seed, Options{Weights: map[Feature]float64{"barrier-chain": 5, "printf": 5, "sub-group": 2, "sub-group-shuffle": 5}})
		see(r)
		tokens = append(tokens, r.Tokens)
		if len(r.Case.Tests[0].Want) == 0 {
			t.Errorf("seed %d expects nothing", seed)
		}
	}
	if len(unseen) > 0 {
		t.Errorf("no case has %q", unseen)
	}
	slices.Sort(tokens)
	if median := tokens[len(tokens)/2]; median < 300 || median > 1000 {
		t.Errorf("the median case has %d tokens", median)
	}
}

// spellings gives text that only a kernel with the feature has.
var spellings = map[Feature]string{
	"vload": `vload\d`, "vstore": `vstore\d`, "restrict": `restrict`, "volatile": `volatile`, "barrier": `barrier\(`,
	"goto": `goto`, "switch": `switch`, "double": `double`, "float": `float|double`, "int64": `long|\dU?L\b`,
	"int8": `char`, "union": `union`, "struct": `struct`, "vector": `(char|short|int|long|float|double)\d+\b`,
	"builtin-saturating": `(add|sub|mad)_sat`, "convert-saturating": `convert_\w+_sat`, "printf": `printf`,
	"builtin-bits": `clz|popcount|rotate`, "unroll-hint": `unroll`, "half-storage": `(load|store)a?_half`,
	"half": `cl_khr_fp16|\bhalf\d+\b`, "sub-group": `sub_group`, "image": `image`, "macro": `#define`, "atomic-order": `order_seq_cst`,
}

func TestAFeatureThatIsOffIsAbsent(t *testing.T) {
	devicetest.Slow(t)
	weights := favouring(3)
	for _, f := range Features() {
		spelling, spelt := spellings[f]
		for seed := range uint64(when(spelt, 40, 8)) {
			o := Options{Off: []Feature{f}, Weights: weights}
			if seed%2 == 0 {
				o = Options{Weights: maps.Clone(weights)}
				o.Weights[f] = 0
			}
			r := mustGenerate(t, seed, o)
			if slices.Contains(r.Features, f) || spelt && regexp.MustCompile(spelling).MatchString(r.Case.Source) {
				t.Fatalf("seed %d has %s:\n%s", seed, f, r.Case.Source)
			}
		}
	}
	if _, err := Generate(1, Options{Off: []Feature{"vlaod"}}); err == nil || !strings.Contains(err.Error(), "vlaod") {
		t.Errorf("an unknown feature gave %v", err)
	}
}

func TestAFeatureThatIsSpeltIsReported(t *testing.T) {
	devicetest.Slow(t)
	for f, spelling := range spellings {
		pattern := regexp.MustCompile(spelling)
		for seed := range uint64(40) {
			r := mustGenerate(t, seed, Options{Weights: map[Feature]float64{f: 5}})
			if pattern.MatchString(r.Case.Source) && !slices.Contains(r.Features, f) {
				t.Fatalf("seed %d has %s, but reports %q:\n%s", seed, f, r.Features, r.Case.Source)
			}
		}
	}
}

func TestAFileMakesItsCaseAgain(t *testing.T) {
	small := corpus.Target{AddressBits: 32, Versions: []int{120}, MaxGroupSize: 4}
	for seed := range uint64(200) {
		o := Options{Shape: seed % 3, Invalid: seed%7 == 0, Weights: map[Feature]float64{"float": 3, "loop": 0.5}}
		if seed%2 == 0 {
			o.Target = small
		}
		first := mustGenerate(t, seed, o)
		if seed%5 == 0 {
			first, _ = FromBytes(first.Case.Marshal()[:300], o)
		}
		read, err := corpus.Parse("case.cl", first.Case.Marshal())
		if err != nil {
			t.Fatal(err)
		}
		again, err := Again(read.Notes)
		if err != nil {
			t.Fatal(err)
		}
		if !bytes.Equal(again.Case.Marshal(), first.Case.Marshal()) {
			t.Fatalf("seed %d:\n%s\ncame back as\n%s", seed, first.Case.Marshal(), again.Case.Marshal())
		}
	}
}

// Stored cases name a seed and a Version, which must mean the same on every machine and in every build.
func TestSeedsKeepTheirMeaning(t *testing.T) {
	digests := map[int]string{3: "60f68e75c4858a56"}
	h := sha256.New()
	for seed := range uint64(100) {
		h.Write([]byte(mustGenerate(t, seed, Options{}).Case.Hash()))
	}
	if got := fmt.Sprintf("%.8x", h.Sum(nil)); got != digests[Version] {
		t.Errorf("seeds give other cases than version %d did: raise Version, and record its digest %s", Version, got)
	}
}

func TestCasesOfEarlierGeneratorsAreMadeAgain(t *testing.T) {
	paths, _ := filepath.Glob("testdata/version*/*.cl")
	if len(paths) == 0 {
		t.Fatal("there are no cases")
	}
	for _, path := range paths {
		old, err := corpus.Load(path)
		if err != nil {
			t.Fatal(err)
		}
		again, err := Again(old.Notes)
		if err != nil {
			t.Fatal(err)
		}
		if got := again.Case.Marshal(); string(got) != old.Source {
			t.Errorf("%s came back as\n%s", path, got)
		}
	}
}

func TestTheWorthiestDraftIsTaken(t *testing.T) {
	var plain, steered int
	for seed := range uint64(30) {
		o := Options{Weights: map[Feature]float64{"dense": 100, "large": 0}}
		plain += len(mustGenerate(t, seed, o).Feeds)
		o.Worth = func(feeds []Feed) float64 { return float64(len(feeds)) / 1e6 }
		r := mustGenerate(t, seed, o)
		steered += len(r.Feeds)
		if again, err := Again(r.Case.Notes); err != nil || again.Case.Source != r.Case.Source {
			t.Fatalf("seed %d was not made again: %v", seed, err)
		}
	}
	if steered < plain*5/4 {
		t.Errorf("asking for many feeds gave %d, and not asking %d", steered, plain)
	}
}

func TestDamagedNotesAreRefused(t *testing.T) {
	notes := mustGenerate(t, 1, Options{}).Case.Notes
	for _, damage := range [][3]string{
		{"generator", "", "does not say"},
		{"generator", "0", "made by generator 0"},
		{"seed", "x", "damaged"},
		{"recipe", "swarm=1", "damaged"},
		{"recipe", strings.Replace(notes["recipe"], "group=64", "group=0", 1), "never writes"},
		{"recipe", regexp.MustCompile(`swarm=\S+`).ReplaceAllString(notes["recipe"], "swarm=0:0"), "never writes"},
	} {
		damaged := maps.Clone(notes)
		damaged[damage[0]] = damage[1]
		if _, err := Again(damaged); err == nil || !strings.Contains(err.Error(), damage[2]) {
			t.Errorf("%s %q gave %v", damage[0], damage[1], err)
		}
	}
}

func TestAnyBytesAreACase(t *testing.T) {
	devicetest.Slow(t)
	inputs := [][]byte{nil, bytes.Repeat([]byte{1, 0}, 1<<20)}
	for b := range 256 {
		inputs = append(inputs, bytes.Repeat([]byte{byte(b)}, 3000))
	}
	random := rand.NewChaCha8([32]byte{})
	for n := range 200 {
		inputs = append(inputs, make([]byte, 5*n))
		_, _ = random.Read(inputs[len(inputs)-1])
	}
	for _, data := range inputs {
		r, err := FromBytes(data, Options{})
		if err != nil || r.Attempts > 1 {
			recipe, _ := newRecipe(0, data[:min(len(data), maxChoices)], Options{Target: corpus.DefaultTarget()})
			first := recipe.finish(recipe.write(0, corpus.DefaultTarget()))
			t.Errorf("%.8x: %v", data, first)
		}
	}
}

func BenchmarkGenerate(b *testing.B) {
	for seed := uint64(0); b.Loop(); seed++ {
		mustGenerate(b, seed, Options{})
	}
}
