package triage

import (
	"regexp"
	"slices"
	"sync"
)

// builtinRules is the table, in the order in which it is tried. Each rule has a
// log under testdata. A change that alters a signature must raise Version.
var builtinRules = sync.OnceValue(func() []rule {
	table := slices.Concat(nobodyRules, sanitizerRules, backEndRules, assertionRules, lastWordRules, deathRules, refusalRules, summaryRules)
	for i := range table {
		table[i].re = mustPattern(table[i].pattern)
	}
	return table
})

var nobodyRules = []rule{
	{class: nobody, title: "$0", pattern: `(?i)out of (host |device )?memory|std::bad_alloc|cannot allocate memory|memory allocation of \d+ bytes failed|` +
		`Sanitizer:? (out-of-memory|allocation-size-too-big|hard rss limit)|unable to execute command: (Killed|Terminated|Interrupt|File size)|` +
		`no space left on device|disk quota exceeded|too many open files|resource temporarily unavailable|unable to (open output|make temporary) file.*`},
	{class: nobody, title: "$0", pattern: `error while loading shared libraries.*|symbol lookup error.*|failed to map segment from shared object|Executable ".*" doesn't exist|cannot find (ROCm device library|libdevice)|` +
		`ASan runtime does not come first|CommandLine Error: Option .* registered more than once|(?m:: (command )?not found$)|'.*' file not found|unsupported call to function.*`},
	{class: nobody, title: "$0", pattern: `introduced in PTX ISA version .* and requires target sm_\d+`},
	{class: nobody, title: "$0", pattern: `(?i)(local memory|stack frame size|stack size|scratch|[sv]gprs?|(scalar|vector) registers).{0,40}(exceeds? (the )?limit|limit exceeded).*|` +
		`uses too much (shared|local|constant|parameter).*|formal parameter space overflowed|ran out of registers.*|bracket nesting level exceeded.*|` +
		`scratch space exceeds.*|total size of kernel arguments exceeds.*|(array|object) is too large.*`},
	{class: nobody, title: "$0", pattern: `requires (cl_\w+|__opencl_c_\w+).{0,40}|[Dd]ouble type is not supported.*|unsupported OpenCL extension.*|` +
		`(unknown|unsupported|[Ii]nvalid|[Uu]nrecognized) (argument|(build |command line )?option).*|invalid value '.*' in '-.*|does not support (OpenCL C|-cl-std).*|` +
		`error: .*\[-Werror.*\]`},
}

var sanitizerRules = []rule{
	{class: corruption, located: true, verbatim: true, title: "$1: $2",
		pattern: `(?:ERROR|WARNING): (\w+Sanitizer): (?:attempting )?(data race|detected memory leaks|[\w-]+)`},
	{class: fatal, located: true, title: "UndefinedBehaviorSanitizer: $2 ($1)", key: "UndefinedBehaviorSanitizer: $2",
		pattern: `([\w.+-]+):\d+:\d+: runtime error: ([a-zA-Z -]*[a-z]{2}|.*)`},
	{class: corruption, title: "heap corruption",
		pattern: `(?m)^(?:\S+: ?)?(?:(?:free|malloc|realloc|munmap_chunk|malloc_consolidate)\(\): |double free or corruption|corrupted (?:size vs|double-linked))`},
	{class: corruption, located: true, title: "$1 detected", pattern: `\*\*\* (stack smashing|buffer overflow) detected \*\*\*`},
	{class: corruption, family: "oclgrind", title: "Oclgrind: $1",
		pattern: `OCLGRIND FATAL ERROR.*\n(Encountered (?:unreachable|trap) instruction)`},
}

// dagNode matches a SelectionDAG node after its address: the types, then the operation.
const dagNode = `:? ((?:\w+,)*\w+) = ([\w:]+)`

var backEndRules = []rule{
	{class: fatal, family: "nvidia", llvm: true, title: "Code selection failed to select: $1 = $2", key: "Cannot select: $2",
		pattern: `Code selection failed to select:\s+\w+` + dagNode},
	{class: fatal, llvm: true, title: "No libcall available for $1", key: "no libcall available",
		pattern: `no libcall available for (\w+)(?s:.{0,400}?)Cannot select: [\w.]+` + dagNode},
	{class: fatal, llvm: true, title: "Cannot select: $1", pattern: `Cannot (?:yet )?select: intrinsic %?([\w.]+)`},
	{class: fatal, llvm: true, title: "Cannot select: $1 = $2", key: "Cannot select: $2", pattern: `Cannot (?:yet )?select: [\w.]+` + dagNode},
	{class: fatal, llvm: true, title: "$1: $2 $3",
		pattern: `(cannot select|unable to (?:legalize|map) instruction): .*?\b((?:G|DBG)_[A-Z0-9_]+)(?: intrinsic\(@([\w.]+)\))?`},
	{class: fatal, llvm: true, title: "AMDGPU RegBankLegalize has no rule for $1", pattern: `AMDGPU RegBankLegalize: none of the rules .*?\b(G_[A-Z0-9_]+)`},
	{class: fatal, llvm: true, title: "$0", pattern: `unable to translate (?:instruction: \w+|constant)`},
	{class: fatal, family: "altera", title: "Failed to map instruction style information: $1",
		pattern: `Failed to map instruction style information:(?s:.{0,1000}?)def id:\s+(?:intrinsic\s+)?([\w.]+)(?s:.{0,400}?FAILED)?`},
	{class: fatal, llvm: true, title: "Bad machine code: $1",
		pattern: `\*\*\* Bad machine code: (.*?) \*\*\*(?s:.*?)Found \d+ machine code errors`},
	{class: fatal, llvm: true, title: "Broken module: $1",
		pattern: `(?m)^(?:\S+\.cl:)?([A-Z].*)\n(?: |label |ptr |[\w<\[].* [%@])(?s:.*?)(?:LLVM ERROR|error in backend): Broken (?:module|function) found`},
	{class: fatal, llvm: true, title: "SPIR-V translator: unexpected intrinsic $1",
		pattern: `(?:\w+: )?Unexpected llvm intrinsic:\s+([\w.]+)(?: \[Src: .*\])?`},
	{class: fatal, llvm: true, title: "SPIR-V translator: $1: $2", pattern: `\b([A-Z][a-z]+[A-Z]\w+): ([^\n\[:]*)(?s:.{0,400}?)\[Src: `},
	{class: fatal, family: "oclgrind", title: "Oclgrind: Undefined external function: $1",
		pattern: `OCLGRIND FATAL ERROR.*\nUndefined external function: (\S+)`},
	{class: fatal, family: "oclgrind", title: "Oclgrind: $1", pattern: `OCLGRIND FATAL ERROR.*\n(.+)`},
	{class: fatal, family: "pocl-cpu", title: "The compiled kernel needs the undefined symbol $1",
		pattern: `dlopen\(".*"\) failed with '.*undefined symbol: ([\w.]+)`},
	{class: fatal, family: "amd", title: "Invalid HSAIL: $1",
		pattern: `Error in hsa_\w+ section, at offset \d+:\s+(.+)(?:\s+LLVM ERROR:\s+Brig.*)?`},
	{class: fatal, title: "NIR validation failed $1", pattern: `NIR validation failed (after \w+|)`},
	{class: fatal, llvm: true, title: "UNREACHABLE in $2: $1",
		pattern: `(?m)^(?:(.*)\n)?UNREACHABLE executed(?: at (?:\S*[/\\])?([\w.+-]+):\d+)?`},
}

const (
	// glibcAssertion matches up to the expression. Its groups are the file and the function.
	glibcAssertion = `([\w.+-]+):\d+: (?:.*?((?:\w+::)*(?:~?\w+|operator\W+?))(?:<[^()]*>)?(?:\(.*)?: )?Assertion [` + "`" + `']`
	// containerFile matches the headers whose assertions are their callers' fault.
	containerFile = `(?:Casting|SmallVector|ArrayRef|ilist\w*|AP\w+|DenseMap|Optional|StringRef|BitVector|User|Instructions|SelectionDAGNodes|MachineOperand|MachineInstr|stl_\w+)\.h`
)

var assertionRules = []rule{
	{class: fatal, llvm: true, located: true, verbatim: true, title: "Assertion failed: $1",
		pattern: `\b` + containerFile + `:\d+: .*?Assertion .(.*?)' failed`},
	{class: fatal, anyProgram: true, llvm: true, verbatim: true, title: "Assertion failed: $3 (in $2)", key: "Assertion failed: $3",
		pattern: glibcAssertion + `.*?(?:&& |!)"(.+?)"\)*' failed`},
	{class: fatal, anyProgram: true, llvm: true, verbatim: true, title: "Assertion failed: $3 (in $2)", pattern: glibcAssertion + `(.*?)' failed`},
	{class: fatal, family: "beignet", verbatim: true, title: "Assertion failed: $1 (in $2)",
		pattern: `ASSERTION FAILED:\s+((?s:.{1,500}?))\s+at file .*?, function (?:[^(\n]*?[ *&])?([\w:~]+)(?:\(.*?)?, line \d+`},
	{class: fatal, family: "altera", title: "Assertion failed in $1: $2",
		pattern: `Assert failure at (?:\S*[/\\])?([\w.+-]+)\(\d+\)[\s*]*((?s:.{0,300}?))\s+FAILED`},
	// The C libraries of macOS, musl and Windows.
	{class: fatal, anyProgram: true, llvm: true, verbatim: true, title: "Assertion failed: $1",
		pattern: `Assertion failed: .*?&& "(.+?)"\)*(?:, function |, file | \()`},
	{class: fatal, anyProgram: true, verbatim: true, title: "Assertion failed: $1",
		pattern: `Assertion failed: (.+?)(?:, function |, file | \(\S+: \w+: \d+\))`},
	// Android's.
	{class: fatal, anyProgram: true, verbatim: true, title: "Assertion failed: $1", pattern: `: assertion ".*?&& "(.+?)"\)*" failed`},
	{class: fatal, anyProgram: true, verbatim: true, title: "Assertion failed: $1", pattern: `: assertion "(.+)" failed`},
	{class: fatal, anyProgram: true, title: "panic in $2: $1", pattern: `panicked at '((?s:.{0,500}?))', (?:\S*/)?([\w.-]+):\d+`},
	{class: fatal, anyProgram: true, title: "panic in $1: $2", pattern: `panicked at (?:\S*/)?([\w.-]+):\d+:\d+:\n(.*)`},
}

// lastWordRules take any text from a known way of dying.
var lastWordRules = []rule{
	{class: fatal, llvm: true, title: "$1", pattern: `LLVM ERROR:(?: +| *\n *)(\S.*)`},
	{class: fatal, llvm: true, title: "$1", pattern: `error in backend: +(.+)`},
	{class: fatal, anyProgram: true, located: true, verbatim: true, title: "uncaught $1",
		pattern: `terminate called after throwing an instance of '(.*?)'`},
	{class: fatal, anyProgram: true, located: true, verbatim: true, title: "uncaught $1",
		pattern: `terminating (?:with|due to) uncaught exception of type ([\w:]*\w)`},
	{class: fatal, family: "nvidia", title: "ptxas: $1",
		pattern: `ptxas[^\n]*(?:fatal|error) *: *((?:\(C\d+\) )?(?i:internal|ptxas died|unexpected).*)`},
	{class: fatal, title: "Internal compiler error: $1", pattern: `(?i)internal compiler error(?::| -)? *(.*)`},
	{class: fatal, anyProgram: true, title: "$1", pattern: `Abort message: '(.*[^'\n])`},
}

var deathRules = []rule{
	{class: death, title: "$0", pattern: `[Ss]egmentation fault|Bus error|Illegal instruction|Floating point exception|Trace/breakpoint trap|(?m:\bAborted( \(core dumped\))?$)|` +
		`has overflowed its stack|received signal SIG[A-Z]+|[Ss]ignal \d+ \(SIG[A-Z]+\)|Abort trap|EXC_BAD_ACCESS|(?i:access violation|0xc0000005)`},
	{class: death, title: "crash", pattern: `Stack dump:|PLEASE submit a bug report|command failed (due to signal|with exit code (70|13[2-69]))`},
}

var refusalRules = []rule{
	{class: internal, title: "invalid SPIR-V: $1", pattern: `\[Error\] At word No\.\d+: "(.*)`},
	{class: internal, title: "invalid SPIR-V: $1",
		pattern: `(?:SPIR-V module not valid|is not valid SPIR-V|spirv-val produced an error\)):\s+(?:\[VUID-\S+\] )?(.+)`},
	{class: internal, verbatim: true, title: "SPIR-V parsing failed: $1",
		pattern: `SPIR-V parsing FAILED:\s+(?:In file \S+\s+)?((?:unhandled|Unhandled|Unsupported).*)`},
	{class: internal, title: "SPIR-V parsing failed: $1", pattern: `SPIR-V parsing FAILED:\s+(?:In file \S+\s+)?(.*)`},
	{class: diagnostic, family: "nvidia", title: "ptxas: unresolved function $1", pattern: `Unresolved extern function '([\w.]+)'`},
	{class: internal, family: "nvidia", title: "ptxas: $1", pattern: `ptxas[^\n]*, line \d+; (?:fatal|error) *: *(.*)`},
	{class: diagnostic, family: "nvidia", title: "$1$2", key: "$1", pattern: `ptxas (?:fatal|error) *: *(.*uses too much [a-z ]*[a-z])(.*)`},
	{class: diagnostic, family: "nvidia", title: "$1", pattern: `ptxas (?:fatal|error) *: *(.+)`},
	{class: diagnostic, family: "pocl-cpu", title: "Cannot find symbol $1 in kernel library", pattern: `Cannot find symbol (\S+) in kernel library`},
	{class: diagnostic, title: "invalid SPIR-V: $1", pattern: `(?m)^error: (?:line )?\d+: (.+)`},
	{class: diagnostic, family: "intel-cpu", title: "unimplemented function $1", pattern: `unimplemented function\(s\) used:\s+([\w.]+)`},
	{class: diagnostic, llvm: true, title: "$1 $2", key: "$1", pattern: `in function \S+ .*: (unsupported call to function) (\S+)`},
	{class: diagnostic, llvm: true, title: "$1", pattern: `(?:error: .*|:\d+:\d+: )in function \S+ .*\): (.+)`},
	{class: diagnostic, title: "$1", pattern: `lld: error: (undefined .*)`},
	// The next rules keep the function's name, which is a built-in's; the general ones drop what is quoted.
	{class: diagnostic, family: "amd", title: `$1 of overloaded function "$2" matches the argument list`, key: "$1 of overloaded function $2",
		pattern: `error: (no instance|more than one instance) of overloaded function\s+"(\w+)"`},
	{class: diagnostic, title: "$1 '$2'$3", key: "$1 $2$3",
		pattern: `error: (?:\S+:\d+:\d+: )?(no matching function for call to|call to|implicit declaration of function|use of undeclared identifier) '(\w{3,})'( is ambiguous)?`},
	{class: diagnostic, family: "apple", title: "$1", pattern: `<program source>:\d+:\d+: error: (.+)`},
	// AMD's older compiler wraps its messages.
	{class: diagnostic, title: "$1", pattern: `", line \d+: (?:catastrophic )?error:((?:.*\n {10}\S)*.+)`},
	{class: diagnostic, title: "$1", pattern: `\(\d+(?::\d+)?\) : [Ee]rror ?: (.+)`},
	{class: diagnostic, title: "$1", pattern: `(?:\d[:)]:? (?:fatal |catastrophic )?error: |error: \S+:\d+:\d+:? )(.+)`},
	// AMD's compiler says this after ordinary errors too, so it comes after them.
	{class: internal, loose: true, title: "Internal error: $1", pattern: `[Ii]nternal error: *(.+)`},
	{class: diagnostic, loose: true, title: "$1", pattern: `(?im)^[^\n:]{0,40}?(?:: )?\b(?:fatal|error)\]? *: +(\S.*)`},
}

var summaryRules = []rule{
	{class: summary, family: "apple", verbatim: true, title: "$0",
		pattern: `CVMS_ERROR_\w+|Error returned by cvms_\w+|SC failed\. No reason given|Compile Server Error|Compiler encountered an internal error`},
	{class: summary, title: "$0", pattern: `cl2Metal failed|Compiler frontend failed|backend compiler failed build|Frontend phase failed compilation|` +
		`Creating the executable (from LLVM IRs )?failed|Failed to compile (opencl )?source \(from CL[^)]*\)|HSAIL program is not finalized|Codegen phase failed compilation`},
}

// advice is matched against a signature; the first entry that matches is used.
var advice = []struct {
	signature *regexp.Regexp
	text      string
}{
	{regexp.MustCompile(`\bbswap\b`), "The optimiser made a byte swap that the back end lacks. Look for shifts and masks that reorder bytes, " +
		"perhaps in a function that was inlined, and write them with rotate() or through a uchar vector, or pass one operand through a volatile variable."},
	{regexp.MustCompile(`Cannot select: select$`), "The back end cannot choose between two one-bit values. Look for an if or ?: that picks between two constants, such as 0 and 1, " +
		"and compute the value with arithmetic, or keep it in a volatile variable."},
	{regexp.MustCompile(`(?i:\b(G_)?fsh)|\brot[lr]\b`), "The optimiser made a rotation. Look for x << n | x >> (width - n), and call rotate() instead."},
	{regexp.MustCompile(`with\.overflow|ADDO|MULO`), "The optimiser made an overflow check that the back end lacks. " +
		"Look for a test of whether a sum or product is in range, and keep that sum or product in a volatile variable."},
	{regexp.MustCompile(`llvm\.\*\.sat`), "The optimiser made saturating arithmetic. Look for a > b ? a - b : 0 and the like, and call sub_sat() or add_sat() instead."},
	{regexp.MustCompile(`noalias\.scope`), "Inlining a function with restrict parameters gives this. Remove restrict from functions that are not kernels."},
	{regexp.MustCompile(`Unsupported calling convention for call`), "A kernel calls another kernel. Move the callee's body into an ordinary function, and call that from both."},
	{regexp.MustCompile(`must (have a|reside in) constant address space`), "Before OpenCL C 2.0 a variable outside a function must be declared constant, an address space; const is not enough."},
	{regexp.MustCompile(`(no instance of overloaded function|no matching function for call to) mad$`), "mad takes floating-point operands only. For integers use a * b + c, mad24, mad_hi or mad_sat."},
	{regexp.MustCompile(`(overloaded function|call to) convert_`), "convert_ keeps the number of lanes. To fill a vector with one scalar, cast it: (uint4)(x)."},
	{regexp.MustCompile(`overloaded function|no matching function|is ambiguous`), "Built-in functions do not convert between vector types, and few widen a scalar. Cast each argument to the type of one overload."},
}

func adviceFor(signature string) string {
	for _, a := range advice {
		if a.signature.MatchString(signature) {
			return a.text
		}
	}
	return ""
}
