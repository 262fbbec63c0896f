package generator

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/clc/types"
	"github.com/clfuzz/clfuzz/internal/oracle/reference"
)

// A Piece is an integer expression that was cut out of a kernel, with x, y and
// z in place of its variables. Dense code uses it as one of its operations.
type Piece string

const (
	// piecesPerCase is how many of Options.Pieces one case takes.
	piecesPerCase = 2
	pieceJoint    = "; "
	longestPiece  = 200
)

// pieceCalls has the number of arguments of each built-in that is defined for all of them.
var pieceCalls = map[string]int{
	"abs": 1, "clz": 1, "popcount": 1, "min": 2, "max": 2, "abs_diff": 2, "hadd": 2, "rhadd": 2,
	"add_sat": 2, "sub_sat": 2, "mul_hi": 2, "rotate": 2, "mad_sat": 3, "bitselect": 3, "U": 1, "S": 1,
}

// PiecesOf lists the different pieces of a case that have at least two operations.
func PiecesOf(c *corpus.Case, t corpus.Target) []Piece {
	p := reference.Load(c, t, reference.Options{})
	if p.Verdict != corpus.OK {
		return nil
	}
	var pieces []Piece
	syntax.Inspect(p.File, func(n syntax.Node) bool {
		e, ok := n.(syntax.Expr)
		if !ok {
			return true
		}
		var c cutter
		piece := Piece(syntax.Print(c.cut(e)))
		if c.operations < 2 || len(c.operands) == 0 || piece.check() != nil {
			return true
		}
		pieces = append(pieces, piece)
		return false
	})
	slices.Sort(pieces)
	return slices.Compact(pieces)
}

// A cutter copies one expression as a piece.
type cutter struct {
	operations int
	operands   []string // the text of what x, y and z stand for
}

func isPieceInteger(e syntax.Expr) bool {
	t := e.Info().Type
	return t != nil && isInteger(t.Unqualified()) && t.Kind != types.Bool
}

func (c *cutter) cut(e syntax.Expr) syntax.Expr {
	if !isPieceInteger(e) {
		return syntax.Ident("z")
	}
	k := e.Info().Type.LaneKind()
	switch e := e.(type) {
	case *syntax.Literal:
		return &syntax.Literal{Kind: syntax.IntLit, Text: strconv.FormatUint(e.Bits, 10)}
	case *syntax.Cast:
		return pieceCast(k, c.cut(e.X))
	case *syntax.Unary:
		if e.Op <= types.Compl && isPieceInteger(e.X) {
			c.operations += when(isLiteral(e.X), 0, 1)
			return unary(e.Op, c.cut(e.X))
		}
	case *syntax.Binary:
		if e.Op != types.Comma && isPieceInteger(e.X) && isPieceInteger(e.Y) {
			c.operations++
			return binary(e.Op, c.cut(e.X), c.cut(e.Y))
		}
	case *syntax.Cond:
		c.operations++
		return &syntax.Cond{If: c.cut(e.If), Then: c.cut(e.Then), Else: c.cut(e.Else)}
	case *syntax.Call:
		if e.Symbol == nil && strings.HasPrefix(e.Name, "convert_") {
			return pieceCast(k, c.cut(e.Args[0]))
		}
		if e.Symbol == nil && pieceCalls[e.Name] > 0 {
			c.operations++
			cut := call(e.Name)
			for _, arg := range e.Args {
				cut.Args = append(cut.Args, c.cut(arg))
			}
			return cut
		}
	}
	text := syntax.Print(e)
	if !slices.Contains(c.operands, text) {
		c.operands = append(c.operands, text)
	}
	return pieceCast(k, syntax.Ident([]string{"x", "y", "z"}[slices.Index(c.operands, text)%3]))
}

// pieceCast leaves it to the piece's user how wide an int is.
func pieceCast(k types.Kind, x syntax.Expr) syntax.Expr {
	if k.Bits() == 32 {
		return call(when(k.IsSigned(), "S", "U"), x)
	}
	return syntax.CastTo(types.Of(k), x)
}

// check says why p is not one that PiecesOf could have given. Pieces come from stores and headers.
func (p Piece) check() error {
	wrong := fmt.Errorf("%.40q is no piece of a kernel", p)
	if len(p) > longestPiece || strings.ContainsAny(string(p), ";#\n") {
		return wrong
	}
	e, err := parsePattern(string(p))
	if err != nil || !isPiece(e) {
		return wrong
	}
	return nil
}

func isPiece(e syntax.Expr) bool {
	switch e := e.(type) {
	case *syntax.Name:
		return e.Name == "x" || e.Name == "y" || e.Name == "z"
	case *syntax.Literal:
		return e.Kind == syntax.IntLit
	case *syntax.Unary:
		return e.Op <= types.Compl && isPiece(e.X)
	case *syntax.Binary:
		return e.Op != types.Comma && isPiece(e.X) && isPiece(e.Y)
	case *syntax.Cond:
		return isPiece(e.If) && isPiece(e.Then) && isPiece(e.Else)
	case *syntax.Cast:
		t := types.Lookup(e.To.Spec.Name)
		return t != nil && isScalarInteger(t) && isPiece(e.X)
	case *syntax.Call:
		return len(e.Args) > 0 && pieceCalls[e.Name] == len(e.Args) && !slices.ContainsFunc(e.Args, func(e syntax.Expr) bool { return !isPiece(e) })
	}
	return false
}

// takePieces gives the recipe a few of pieces.
func (r *recipe) takePieces(c *choices, pieces []Piece) {
	for range min(len(pieces), piecesPerCase) {
		if p := pick(c, pieces); p.check() == nil {
			r.pieces = append(r.pieces, p)
		}
	}
}
