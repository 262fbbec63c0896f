package finding

import "testing"

func TestTries(t *testing.T) {
	for rate, want := range map[Rate]int{{0, 0}: 1, {3, 3}: 1, {2, 3}: 5, {1, 2}: 7, {1, 5}: 20, {1, 1000}: 20} {
		if got := rate.Tries(); got != want {
			t.Errorf("%d of %d: %d tries, want %d", rate.Repeats, rate.Attempts, got, want)
		}
	}
}

func TestAnAttachmentReplacesItsNamesake(t *testing.T) {
	var f Finding
	f.Attach("a.ll", []byte("old"))
	earlier := f
	f.Attach("a.ll", []byte("new"))
	if len(f.Attachments) != 1 || string(f.Attachments[0].Data) != "new" || string(earlier.Attachments[0].Data) != "old" {
		t.Errorf("got %q, and the earlier copy has %q", f.Attachments, earlier.Attachments)
	}
}
