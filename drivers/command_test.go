package drivers

import (
	"strings"
	"testing"
)

func TestCommandLine(t *testing.T) {
	for _, tt := range []struct{ command, options, want string }{
		{"clang {options} -O2 {}", "-DA -w", "clang|-DA|-w|-O2|k.cl"},
		{"clang {options} -O2 {}", "-cl-opt-disable", "clang|-cl-opt-disable|-O0|k.cl"},
		{"clang -O2 {}", "-cl-opt-disable", "clang|-O2|k.cl"},
		{"ocloc -options {options} -file {}", "-DA -w", "ocloc|-options|-DA -w|-file|k.cl"},
		{"cc --flags={options} --in={}", "-DA={} -w", "cc|--flags=-DA={} -w|--in=k.cl"},
	} {
		info := Info{Kind: Offline, Command: strings.Fields(tt.command)}
		if got := strings.Join(info.CommandLine("k.cl", strings.Fields(tt.options)), "|"); got != tt.want {
			t.Errorf("%s with %s: got %s, want %s", tt.command, tt.options, got, tt.want)
		}
	}
}
