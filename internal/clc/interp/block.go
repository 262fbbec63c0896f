package interp

import (
	"github.com/clfuzz/clfuzz/internal/clc/builtins"
	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// blockAlignment is what the pointer of a block write must have.
const blockAlignment = 16

// subGroupBlock compiles Intel's block reads and writes. Lane i of each work-item lies in row i of the block.
func (c *compiler) subGroupBlock(e *syntax.Call, o *builtins.Overload, args operands) code {
	data, how, same := o.Result, reading, uint8(allArguments)
	if last := len(args) - 1; data.Kind == types.Void {
		data, how, same = o.Params[last], writing, 1<<last-1
	}
	elem, n := types.Of(data.LaneKind()), data.Lanes()
	s := c.newSite(e, elem)
	s.indirect = true
	locate := blockInMemory(s, elem, how, args)
	if o.Params[0].IsImage() {
		s.class, locate = charClass, blockInImage(s, how, args)
	}
	call := c.newSubGroupCall(e, args, same, func(items []*item) {
		if size := items[0].launch.SubGroups.Size; len(items) < size {
			fail(Divergence, e, "%s is undefined in a sub-group that has only %d of %d work-items", e.Name, len(items), size)
		}
	})
	slot := c.newLanes(n)
	transfer := func(it *item) {
		it.waitForSubGroup(call)
		for i := range n {
			switch p, inside := locate(it, i); {
			case how == reading:
				it.lanes[slot+i] = it.loadScalar(s, p)
			case inside:
				it.storeScalar(s, p, args.value(it, len(args)-1)[i])
			}
		}
	}
	if how == reading {
		return slots(slot, n).after(transfer)
	}
	return void(transfer)
}

func blockInMemory(s *site, elem *types.Type, how mode, args operands) func(*item, int) (pointer, bool) {
	to, start := pointeeOf(s.node, elem), pointeeOf(s.node, elem)
	return func(it *item, row int) (pointer, bool) {
		p := args.pointer(it, 0)
		it.mustPoint(s.node, p)
		block := *start
		if block.align = max(block.align, 4); how == writing || p.obj.space == types.Local {
			block.align = blockAlignment
		}
		if !p.alignedTo(block.align) {
			failAlignment(&block, p)
		}
		p.off += (it.subGroupID() + row*it.launch.SubGroups.Size) * s.size
		it.follow(to, p)
		return p, true
	}
}

// blockInImage takes a coordinate in bytes. Beyond an image of 4-byte pixels, a read gives the edge and a write does nothing.
func blockInImage(s *site, how mode, args operands) func(*item, int) (pointer, bool) {
	return func(it *item, row int) (pointer, bool) {
		p, at := it.argument(int(args.number(it, 0))), args.value(it, 1)
		image := p.obj.image
		width, height := image.Size[0]*image.pixelSize(), image.Size[1]
		x, y := int(int64(at[0].Bits))+it.subGroupID()*s.size, int(int64(at[1].Bits))+row
		inside := x >= 0 && x+s.size <= width && y >= 0 && y < height
		aligned := at[0].Bits%4 == 0
		if image.pixelSize() > 4 || how == writing && !aligned || !inside && (image.pixelSize() != 4 || s.size != 4 || !aligned) {
			fail(NotModelled, s.node, "the extension does not say what this block does at byte %d of row %d in such an image", x, y)
		}
		p.off = min(max(y, 0), height-1)*width + min(max(x, 0), width-s.size)
		return p, inside
	}
}
