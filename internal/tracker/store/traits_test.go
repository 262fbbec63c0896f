package store

import (
	"bytes"
	"crypto/rand"
	"fmt"
	"testing"

	"github.com/clfuzz/clfuzz/drivers"
	"github.com/clfuzz/clfuzz/internal/finding"
)

// analysed stores a reduced crash with a variant, a guilty pass and some attachments.
func analysed(s *Store, attachments ...finding.Attachment) string {
	f := crash(device("clang-x", "23.1"), "boom", 1)
	f.Device.Axes = []drivers.Axis{
		{Name: "processor", Choices: []drivers.Choice{{Name: "gfx1"}, {Name: "gfx2"}, {Name: "gfx3"}}},
		{Name: "level", Choices: []drivers.Choice{{Name: "O2"}, {Name: "O3"}}},
		{Name: "with no choice"},
	}
	id := must(s.Record(ctx, f)).Bug
	f.Case.Variant, f.Variants = "gfx2", []finding.Spread{{Axis: "processor", Fails: []string{"gfx2", "gfx3"}, Passes: []string{"gfx1"}}}
	f.Culprit.Pass, f.Attachments = "GVN", attachments
	check(s.Attach(ctx, id, f))
	return id
}

func TestTraitsAreFoundHereAndAfterAMerge(t *testing.T) {
	s, merged, inherited := newStore(t), newStore(t), newStore(t)
	id := analysed(s, finding.Attachment{Name: "reduced.ll", Data: []byte("ret void")}, finding.Attachment{Name: "../odd", Data: []byte("x")})
	must(s.Update(ctx, id, Change{Severity: new(finding.High)}))
	must(s.Record(ctx, crash(device("oclgrind", "21.10"), "plain", 1)))
	check(merged.Merge(ctx, s.Path()))
	check(inherited.Inherit(ctx, s.Path()))
	for _, s := range []*Store{s, merged, inherited} {
		equal(t, "the traits", fmt.Sprint(must(s.Traits(ctx))), "{[GVN] [O2 gfx2 gfx3] [reduced.ll]}")
		for q, want := range map[Query]int64{
			{Variant: "GFX3"}: 1, {Variant: "gfx2 O2"}: 1, {Variant: "gfx1"}: 0, {Variant: "gfx2 O3"}: 0,
			{Attachment: "reduced.ll"}: 1, {Attachment: AnyAttachment}: 1, {Attachment: "reduced"}: 0,
			{Text: "gvn"}: 1, {Severity: finding.High, Current: true}: 1, {NotCurrent: true, Text: "plain"}: 1, {NotCurrent: true, Pass: "GVN"}: 0,
		} {
			equal(t, fmt.Sprintf("%+v", q), must(s.Count(ctx, q)), want)
		}
	}
}

func TestALargeAttachmentDoesNotHoldBackItsReproducer(t *testing.T) {
	agent, hub, noise := newStore(t), newStore(t), make([]byte, MaxDelta)
	rand.Read(noise)
	id := analysed(agent, finding.Attachment{Name: "out.bin", Data: noise}, finding.Attachment{Name: "reduced.ll", Data: []byte("ret void")})
	send(agent, hub, Everything, 0)
	b := must(hub.Bug(ctx, id))
	equal(t, "on the hub", fmt.Sprintln(b.Reduced, b.Pass, b.Attachments), "true GVN [reduced.ll]\n")

	send(hub, agent, Knowledge, 0)
	check(hub.Merge(ctx, agent.Path()))
	for _, s := range []*Store{agent, hub} {
		equal(t, "the whole one prevails", bytes.Equal(must(s.Detail(ctx, id)).Example.Attachments[0].Data, noise), true)
	}
}

func TestAStoredBugGainsItsCulpritFromTheSameKernel(t *testing.T) {
	s, f := newStore(t), crash(device("clang-x", "23.1"), "boom", 1)
	id := must(s.Record(ctx, f)).Bug
	check(s.Attach(ctx, id, f))
	f.Culprit.Pass = "GVN"
	check(s.Attach(ctx, id, f))
	f.Culprit.Pass = ""
	check(s.Attach(ctx, id, f))
	equal(t, "the pass", must(s.Bug(ctx, id)).Pass, "GVN")
}
