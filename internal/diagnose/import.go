package diagnose

import (
	"cmp"
	"context"
	"time"

	"github.com/clfuzz/clfuzz/corpus"
)

// Import files a confirmed failure of a user's kernel. If its bug is not known
// to have a reproducer, it spends up to budget on making one. A hang is never
// reduced here, since each step costs a time-out.
func (l *Lab) Import(ctx context.Context, filer *Filer, t Trial, budget time.Duration) (Filed, error) {
	f := t.Finding()
	wanted, err := filer.wantsReproducer(ctx, f)
	if wanted && budget > 0 && f.Kind() != corpus.Hang {
		var d *Diagnosis
		if d, err = l.Diagnose(ctx, t, Options{Filer: filer, ReduceFor: budget}); d != nil && d.Reduced {
			return d.Filed, err
		}
	}
	filed, failure := filer.File(ctx, f, nil)
	return filed, cmp.Or(failure, err, ctx.Err())
}
