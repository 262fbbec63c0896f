package builtins

import (
	"math"
	"math/big"
	"sync"
)

// A dd is the sum of two doubles, of which hi is the sum rounded. It carries
// about 100 bits, so that a function computed in it is right as a double.
// Products are converted explicitly, since Go may otherwise fuse them.
type dd struct{ hi, lo float64 }

// The leading doubles of some constants. Go subtracts constants exactly.
const (
	piHi   = 0x1.921fb54442d18p+1
	piMid  = 0x1.1a62633145c07p-53
	piLo   = math.Pi - piHi - piMid
	ln2Hi  = 0x1.62e42fefa39efp-1
	ln10Hi = 0x1.26bb1bbb55516p+1
)

var (
	one  = dd{1, 0}
	pi   = dd{piHi, piMid}
	ln2  = dd{ln2Hi, math.Ln2 - ln2Hi}
	ln10 = dd{ln10Hi, math.Ln10 - ln10Hi}
)

func wide(x float64) dd { return dd{x, 0} }

func exactSum(a, b float64) dd {
	s := a + b
	t := s - a
	return dd{s, (a - (s - t)) + (b - t)}
}

func exactProduct(a, b float64) dd {
	p := float64(a * b)
	return dd{p, math.FMA(a, b, -p)}
}

func (x dd) neg() dd           { return dd{-x.hi, -x.lo} }
func (x dd) sub(y dd) dd       { return x.add(y.neg()) }
func (x dd) plus(y float64) dd { return x.add(wide(y)) }
func (x dd) scale(n int) dd    { return dd{math.Ldexp(x.hi, n), math.Ldexp(x.lo, n)} }

func (x dd) add(y dd) dd {
	s, t := exactSum(x.hi, y.hi), exactSum(x.lo, y.lo)
	s = exactSum(s.hi, s.lo+t.hi)
	return exactSum(s.hi, s.lo+t.lo)
}

func (x dd) mul(y dd) dd {
	p := exactProduct(x.hi, y.hi)
	return exactSum(p.hi, p.lo+(float64(x.hi*y.lo)+float64(x.lo*y.hi)))
}

func (x dd) div(y dd) dd {
	q := x.hi / y.hi
	return exactSum(q, x.sub(y.mul(wide(q))).hi/y.hi)
}

func (x dd) sqrt() dd {
	r := math.Sqrt(x.hi)
	if r == 0 {
		return dd{}
	}
	return exactSum(r, x.sub(exactProduct(r, r)).hi/(2*r))
}

// Coefficients of power series: 1/n!, and 1/n.
var inverseFactorials, inverses = func() (factorials, plain [32]dd) {
	factorials[0] = one
	for n := 1; n < len(plain); n++ {
		plain[n] = one.div(wide(float64(n)))
		factorials[n] = factorials[n-1].mul(plain[n])
	}
	return factorials, plain
}()

// series sums coefficients[first+i*step] * x^i, up to the coefficient at last.
func (x dd) series(coefficients *[32]dd, first, step, last int) dd {
	total := coefficients[last]
	for n := last - step; n >= first; n -= step {
		total = total.mul(x).add(coefficients[n])
	}
	return total
}

// exp returns e^x as m * 2^n, for |x| up to a few thousand.
func (x dd) exp() (m dd, n int) {
	k := math.Round(x.hi / math.Ln2)
	return x.sub(ln2.mul(wide(k))).series(&inverseFactorials, 0, 1, 20), int(k)
}

// roundedExp returns e^x as a double, for any finite x.
func (x dd) roundedExp() float64 {
	if math.Abs(x.hi) > 800 {
		return max(math.Copysign(inf, x.hi), 0)
	}
	m, n := x.exp()
	return math.Ldexp(m.hi, n)
}

// expm1 is for |x| below 700.
func (x dd) expm1() dd {
	if math.Abs(x.hi) < 0.34 {
		return x.series(&inverseFactorials, 1, 1, 20).mul(x)
	}
	m, n := x.exp()
	return m.scale(n).plus(-1)
}

// log is for finite x above 0.
func (x dd) log() dd {
	m, n := math.Frexp(x.hi)
	if m < math.Sqrt2/2 {
		n--
	}
	return x.scale(-n).plus(-1).logNearOne().add(ln2.mul(wide(float64(n))))
}

func (x dd) log1p() dd {
	if math.Abs(x.hi) < 0.25 {
		return x.logNearOne()
	}
	return x.plus(1).log()
}

// logNearOne returns log(1+x), as 2 atanh(x/(2+x)), for x from -0.3 to 0.42.
func (x dd) logNearOne() dd {
	s := x.div(x.plus(2))
	return s.mul(s).series(&inverses, 1, 2, 31).mul(s).scale(1)
}

// An angle is quarters*π/2 + rest, where |rest| is at most about π/4.
type angle struct {
	quarters int
	rest     dd
}

func (a angle) sin() dd {
	square := a.rest.mul(a.rest).neg()
	v := square.series(&inverseFactorials, 1-a.quarters&1, 2, 25-a.quarters&1)
	if a.quarters&1 == 0 {
		v = v.mul(a.rest)
	}
	if a.quarters&2 != 0 {
		return v.neg()
	}
	return v
}

func (a angle) cos() dd { return angle{a.quarters + 1, a.rest}.sin() }

// radians reduces a finite x.
func radians(x float64) angle {
	if math.Abs(x) > 0x1p30 {
		return hugeRadians(x)
	}
	k := math.Round(x * (2 / math.Pi))
	return angle{int(k), wide(x).sub(exactProduct(k, piHi/2)).sub(exactProduct(k, piMid/2)).sub(exactProduct(k, piLo/2))}
}

// halfTurns reduces π*x for a finite x.
func halfTurns(x float64) angle {
	x = math.Mod(x, 2)
	k := math.Round(2 * x)
	return angle{int(k), pi.mul(wide(x - k/2))}
}

// hugeBits is enough to find the last 200 bits of the largest double, modulo π/2.
const hugeBits = 1300

// bigHalfPi returns π/2 * 2^hugeBits, from Newton's series for it.
var bigHalfPi = sync.OnceValue(func() *big.Int {
	total, term := new(big.Int), new(big.Int).Lsh(big.NewInt(1), hugeBits)
	for n := int64(1); term.Sign() != 0; n++ {
		total.Add(total, term)
		term.Quo(term.Mul(term, big.NewInt(n)), big.NewInt(2*n+1))
	}
	return total
})

func hugeRadians(x float64) angle {
	halfPi := bigHalfPi()
	half := new(big.Int).Rsh(halfPi, 1)
	fixed, _ := new(big.Float).SetMantExp(big.NewFloat(x), hugeBits).Int(nil)
	quarters, remainder := new(big.Int).DivMod(fixed.Add(fixed, half), halfPi, new(big.Int))
	rest := new(big.Float).SetInt(remainder.Sub(remainder, half))
	hi, _ := rest.SetMantExp(rest, -hugeBits).Float64()
	lo, _ := rest.Sub(rest, big.NewFloat(hi)).Float64()
	return angle{int(quarters.Bit(0) + 2*quarters.Bit(1)), dd{hi, lo}}
}

// arc returns the angle of the point (x, y), for y >= 0 and coordinates of
// which the larger is near 1. One step of Newton's method mends Go's guess.
func arc(y, x dd) dd {
	guess := math.Atan2(y.hi, x.hi)
	a := radians(guess)
	s, c := a.sin(), a.cos()
	return y.mul(c).sub(x.mul(s)).div(x.mul(c).add(y.mul(s))).plus(guess)
}
