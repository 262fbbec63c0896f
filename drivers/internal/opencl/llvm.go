package opencl

// #include <dlfcn.h>
// #include <stdlib.h>
//
// static void parse_options(const char *library, int count, char **words) {
// 	void *loaded = dlopen(library, RTLD_LAZY | RTLD_NOLOAD);
// 	void (*parse)(int, char **, const char *) = loaded ? dlsym(loaded, "LLVMParseCommandLineOptions") : NULL;
// 	if (parse)
// 		parse(count, words, "");
// }
import "C"

import (
	"os"
	"regexp"
)

var sharedLLVM = regexp.MustCompile(`(?m)/\S*/libLLVM[-.]\S*$`)

// SetLLVMOptions gives options to the LLVM that the runtime has loaded as a shared library,
// if it has one. They hold for the rest of the process, which LLVM ends if it does not know one.
func SetLLVMOptions(options []string) {
	maps, _ := os.ReadFile("/proc/self/maps")
	library := sharedLLVM.Find(maps)
	if library == nil {
		return
	}
	words := []*C.char{C.CString("clfuzz")}
	for _, option := range options {
		words = append(words, C.CString(option)) // LLVM keeps them
	}
	C.parse_options(cString(string(library)), C.int(len(words)), &words[0])
}
