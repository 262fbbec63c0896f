package triage

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/clfuzz/clfuzz/drivers"
)

// A stack is a native backtrace, innermost first, with bare function names and
// with libraries named without their versions.
type stack []drivers.Frame

func newStack(frames []drivers.Frame) stack {
	s := slices.Clone(frames)
	for i := range s {
		s[i].Module = libraryVersion.ReplaceAllString(s[i].Module, "")
		s[i].Symbol = bareName(s[i].Symbol)
	}
	return s
}

var (
	libraryVersion = regexp.MustCompile(`(-[\d.]+(git|svn)?)?(\.so(\.[\w.]+)?|\.dylib|\.dll)$|-\d+$`)
	notAName       = regexp.MustCompile(`\(anonymous namespace\)::|^decltype ?\(.*?\) `)
	// passModel matches the wrapper into which a pass's run method is often inlined.
	passModel    = regexp.MustCompile(`^llvm::detail::PassModel<[\w:]+, ([\w:]+)`)
	operatorName = regexp.MustCompile(`operator(\(\)|[<>]+=?|->)`)
	nameSuffix   = regexp.MustCompile(`(\.(cold|part|isra|constprop|llvm|lto_priv)(\.\d+)?)+$|::h[0-9a-f]{16}$|\[abi:\w+\]`)
)

// bareName strips a function's result, template arguments and parameters.
func bareName(symbol string) string {
	if strings.HasPrefix(symbol, "_Z") || strings.HasPrefix(symbol, "_R") {
		symbol = demangled(symbol)
	}
	if m := passModel.FindStringSubmatch(symbol); m != nil {
		return m[1] + "::run"
	}
	symbol = operatorName.ReplaceAllString(notAName.ReplaceAllString(symbol, ""), "operator")
	var name strings.Builder
	depth := 0
	for _, c := range symbol {
		switch {
		case c == '<':
			depth++
		case c == '>':
			depth--
		case depth > 0:
		case c == '(':
			return lastWord(name.String())
		default:
			name.WriteRune(c)
		}
	}
	return lastWord(name.String())
}

func lastWord(name string) string {
	name = strings.TrimSpace(name)
	if strings.Contains(name, "operator ") {
		return "operator"
	}
	return nameSuffix.ReplaceAllString(name[strings.LastIndexAny(name, " *&")+1:], "")
}

var (
	// systemLibrary holds no compiler: a crash in it is its caller's.
	systemLibrary = regexp.MustCompile(`^(libc|libm|libpthread|libdl|libstdc\+\+|libc\+\+(abi)?|libgcc_s|ld-linux.*|linux-vdso.*|lib[atl]san|libubsan|libclang_rt.*|libsystem_.*|libtbbmalloc|libc\+\+_shared|libsigchain|(?i:ntdll|kernel(32|base)|ucrtbased?|msvc[rp]\w*|vcruntime\w*))$`)
	// reporter matches the functions that report a failure: all above them is aftermath.
	reporter = regexp.MustCompile(`^(llvm::(sys::(PrintStackTrace|RunSignalHandlers|CleanupOnSignal|Process::Exit)|report_fatal_error|llvm_unreachable_internal|report\w+(Failure|Error)|` +
		`CrashRecoveryContext::HandleExit)|(CrashRecovery)?SignalHandler|_*(GI_+)?(abort|raise|exit|assert_fail\w*|cxa_throw|stack_chk_fail|restore_rt)|_sigtramp|__assert2|SafetyGuardLinux::sigAction|rust_panic|core::panicking::\w+)$`)
	// helper matches containers and accessors, which crash for their callers' mistakes.
	helper = regexp.MustCompile(`^(_*(asan|ubsan|tsan|msan|interceptor|sanitizer|libc|GI|gnu_cxx|cxa|pthread)|std::|core::|alloc::|operator$|(mem|str)[a-z]+$|__mem|[mc]alloc$|realloc$|free$|ralloc|` +
		`llvm::(Small\w+|Dense\w+|String\w+|FoldingSet\w*|AP\w+|detail|ilist\w*|\w*[aA]llocator\w*|\w*allocate_buffer|raw_\w+|Twine|hash\w*|isa|cast|dyn_cast\w*|` +
		`Value(Handle\w+)?|Use|User|\w*Type|[EM]VT|DataLayout|Instruction|\w+Inst|BasicBlock|Constant\w*|SDNode|SDValue|Machine(Instr|Operand|RegisterInfo)|MD\w+|Metadata\w*|` +
		`Attribute\w*|DebugLoc|IRBuilder\w*|SelectionDAG::get\w+)\b)`)
	// manager matches the functions that run one pass after another.
	manager   = regexp.MustCompile(`^llvm::(\w*PassManager\w*|legacy::\w+|\w+PassAdaptor|DevirtSCCRepeatedPass|ModuleInlinerWrapperPass|MachineFunctionPass)::`)
	passEntry = regexp.MustCompile(`^([\w:]+)::run(?:On\w+|Impl)?$`)
	// compilerCode matches the libraries and functions that only a compiler runs.
	compilerCode = regexp.MustCompile(`^(libLLVM|libllvm-|libufwriter|libclang|libcommon.clang|libopencl-clang|libig[cd]|libnvidia-(nvvm|ptxjitcompiler|compiler|gpucomp)|libamd_comgr|libSPIRV|` +
		`(llvm|clang|pocl|SPIRV)::|(nir|vtn|lp_build|pocl_llvm)_)`)
)

// cause drops the frames that report the failure and those of the system's libraries.
func (s stack) cause() stack {
	start := 0
	for i, f := range s[:min(len(s), 24)] {
		// A frame of the C library amid others is the trampoline of a signal handler.
		if reporter.MatchString(f.Symbol) || start > 0 && i <= start+3 && systemLibrary.MatchString(f.Module) && f.Symbol == "" && i+3 < len(s) {
			start = i + 1
		}
	}
	return slices.DeleteFunc(slices.Clone(s[start:]), func(f drivers.Frame) bool { return systemLibrary.MatchString(f.Module) })
}

// inKernel reports whether the innermost frames are code that was generated from the kernel.
func (s stack) inKernel() bool {
	s = s.cause()
	return len(s) > 0 && (s[0].Module == "" && s[0].Symbol == "" ||
		slices.ContainsFunc(s, func(f drivers.Frame) bool { return strings.HasPrefix(f.Symbol, "_pocl_kernel_") }))
}

// inCompiler reports whether a compiler was at work. Oclgrind runs kernels through LLVM's classes, but compiles nothing then.
func (s stack) inCompiler() bool {
	return !s.inKernel() &&
		!slices.ContainsFunc(s, func(f drivers.Frame) bool { return strings.HasPrefix(f.Symbol, "oclgrind::KernelInvocation") }) &&
		slices.ContainsFunc(s.cause(), func(f drivers.Frame) bool {
			return compilerCode.MatchString(f.Module) || compilerCode.MatchString(f.Symbol)
		})
}

var (
	apiCall   = regexp.MustCompile(`^cl[A-Z][a-z]+[A-Z]\w+$`)
	buildCall = regexp.MustCompile(`^cl((Build|Compile|Link)Program|CreateProgramWith\w+)$`)
)

// inBuildCall reports whether the program was waiting for a build.
func (s stack) inBuildCall() bool {
	return slices.ContainsFunc(s, func(f drivers.Frame) bool { return buildCall.MatchString(f.Symbol) })
}

// pass returns the class of the pass that the innermost pass manager is running, if
// the stack names it, and the library that holds the pass.
func (s stack) pass() (class, module string) {
	end := slices.IndexFunc(s, func(f drivers.Frame) bool { return manager.MatchString(f.Symbol) })
	if end <= 0 {
		return "", ""
	}
	// A pass may be entered through a wrapper or two that have no names.
	for _, f := range slices.Backward(s[max(end-3, 0):end]) {
		if m := passEntry.FindStringSubmatch(f.Symbol); m != nil {
			return m[1], f.Module
		}
	}
	return "", s[end-1].Module
}

// cycle returns the frames of a recursion that fills the stack, or nil.
func (s stack) cycle() stack {
	const depth, turns = 32, 4
	count := map[drivers.Frame]int{}
	for _, f := range s {
		count[f]++
	}
	if len(s) < depth || count[s[len(s)-1]] < turns {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(s), func(f drivers.Frame) bool { return count[f] < turns })
}

// A site is where a compiler failed.
type site struct {
	name string
	// llvm is set if the name means the same in other compilers.
	llvm bool
}

func named(f drivers.Frame) site {
	return site{f.Symbol, strings.HasPrefix(f.Symbol, "llvm::") || strings.HasPrefix(f.Symbol, "clang::")}
}

// unnamed tells places in a stripped library apart, at the price of holding for one build only.
func unnamed(f drivers.Frame) site {
	if f.Offset == 0 {
		return site{name: f.Module}
	}
	sum := sha256.Sum256(fmt.Append(nil, f.Module, f.Offset))
	return site{name: fmt.Sprintf("%s (site %x)", f.Module, sum[:2])}
}

// reach is how many nameless frames may lie between a crash and the function that names it.
const reach = 8

// crashSite names the innermost function that says something. LLVM exports so
// much that a nameless function of its is put down to a caller, or to the pass.
func (s stack) crashSite(pass string) site {
	s = slices.DeleteFunc(s.cause(), func(f drivers.Frame) bool { return helper.MatchString(f.Symbol) || f.Module+f.Symbol == "" })
	if cycle := s.cycle(); cycle != nil {
		return cycle.recursionSite()
	}
	if len(s) == 0 {
		return site{}
	}
	if s[0].Offset == 0 && s[0].Symbol == "" { // an imported stack, which tells nothing of nameless frames
		if i := slices.IndexFunc(s, func(f drivers.Frame) bool { return f.Symbol != "" }); i > 0 && !apiCall.MatchString(s[i].Symbol) {
			s = s[i:]
		}
	}
	for i, f := range s[:min(len(s), reach)] {
		if manager.MatchString(f.Symbol) || i > 0 && f.Module != s[0].Module {
			break
		}
		if at := named(f); at.name != "" && (i == 0 || at.llvm) {
			return at
		}
	}
	if pass != "" && compilerCode.MatchString(s[0].Module) {
		return site{"pass " + pass, true}
	}
	return unnamed(s[0])
}

// recursionSite names a cycle by the same member wherever the stack ran out.
func (s stack) recursionSite() site {
	first := slices.MinFunc(s, func(a, b drivers.Frame) int {
		order := func(f drivers.Frame) string { return fmt.Sprintf("%t %s %016x", f.Symbol == "", f.Symbol, f.Offset) }
		return strings.Compare(order(a), order(b))
	})
	at := named(first)
	if first.Symbol == "" {
		at = unnamed(first)
	}
	at.name += ", recursing"
	return at
}

// hangSite names what stays on the stack all through a hang: the pass, or else the library.
func (s stack) hangSite() site {
	switch class, module := s.pass(); {
	case class != "":
		return named(drivers.Frame{Symbol: class})
	case module != "":
		return site{name: "a pass of " + module}
	}
	if s = s.cause(); len(s) > 0 {
		return site{name: s[0].Module}
	}
	return site{}
}
