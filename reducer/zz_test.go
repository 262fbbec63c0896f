package reducer
import ("testing";"strings";"time";"context";"os";"syscall"
"github.com/clfuzz/clfuzz/corpus"
"github.com/clfuzz/clfuzz/generator"
"github.com/clfuzz/clfuzz/internal/clc/syntax")
func cpu() float64 { var u syscall.Rusage; syscall.Getrusage(0,&u); return float64(u.Utime.Nano()+u.Stime.Nano())/1e9 }
func TestZZ(t *testing.T) {
	options := generator.Options{Weights: map[generator.Feature]float64{"builtin-integer": 10}}
	found:=0
	for seed := *firstSeed; found < int(*seeds); seed++ {
		g,_ := generator.Generate(seed, options); c:=g.Case; if len(c.Source)<30000 {continue}
		if !strings.Contains(c.Source, "rhadd") || miscompiled(c) == nil { continue }
		found++
		t.Log("seed", seed, syntax.CountTokens(c.Source), c.Tests[0].Launch, inputBytes(c), cpu())
		ctx,cancel:=context.WithTimeout(t.Context(),40*time.Second)
		s:=cpu()
		res,_:=Reduce(ctx,c,func(_ context.Context, d *corpus.Case,_ corpus.Judgement)(bool,error){return miscompiled(d)!=nil,nil},Options{Wrong:miscompiled(c),WrongIn:miscompiled,Progress:func(p Progress){ if os.Getenv("V")!="" {t.Logf("%.1f %d %v %s %d",cpu()-s,p.Tests,p.Improved,p.Pass,syntax.CountTokens(p.Best.Source))}}})
		cancel()
		t.Logf("%d tests %.1fs %.600s",res.Tests,cpu()-s,res.Case.Source)
	}
}
