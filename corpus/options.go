package corpus

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"
)

// Build options that clfuzz itself adds.
const (
	DefaultStd = "-cl-std=CL1.2"
	OptDisable = "-cl-opt-disable"
)

const stdPrefix = "-cl-std="

// SplitOptions splits build options into words, as a shell would, but expands nothing.
func SplitOptions(s string) ([]string, error) {
	words, err := shellquote.Split(s)
	if err != nil {
		return nil, fmt.Errorf("build options %.80q: %w", s, err)
	}
	if len(words) == 0 {
		return nil, nil
	}
	return words, nil
}

// JoinOptions reverses SplitOptions. It quotes as clBuildProgram expects: with
// double quotes, and only after a leading -D or -I.
func JoinOptions(options []string) string {
	words := slices.Clone(options)
	for i, word := range words {
		if word != "" && !strings.ContainsAny(word, " \t\n\"'\\") {
			continue
		}
		flag := ""
		if strings.HasPrefix(word, "-D") || strings.HasPrefix(word, "-I") {
			flag = word[:2]
		}
		words[i] = flag + `"` + strings.NewReplacer(`"`, `\"`, `\`, `\\`).Replace(word[len(flag):]) + `"`
	}
	return strings.Join(words, " ")
}

// IsStd reports whether an option names a language version.
func IsStd(option string) bool { return strings.HasPrefix(option, stdPrefix) }

// WithDefaultStd returns a copy of options that states a language version.
func WithDefaultStd(options []string) []string {
	if slices.ContainsFunc(options, IsStd) {
		return slices.Clone(options)
	}
	return append([]string{DefaultStd}, options...)
}

// WithOption returns a copy of options that holds option.
func WithOption(options []string, option string) []string {
	if slices.Contains(options, option) {
		return slices.Clone(options)
	}
	return append(slices.Clone(options), option)
}

// WithoutOption returns a copy of options that lacks option.
func WithoutOption(options []string, option string) []string {
	return slices.DeleteFunc(slices.Clone(options), func(o string) bool { return o == option })
}

var languageVersions = map[string]int{"CL1.0": 100, "CL1.1": 110, "CL1.2": 120, "CL2.0": 200, "CL3.0": 300, "CL3.1": 310}

// LanguageVersion is the version of OpenCL C that options ask for, as 120 for
// 1.2, which is the default. It is 0 if they ask for something else.
func LanguageVersion(options []string) int {
	for _, option := range slices.Backward(options) {
		if name, ok := strings.CutPrefix(option, stdPrefix); ok {
			return languageVersions[strings.ToUpper(name)]
		}
	}
	return 120
}

func versionName(version int) string { return fmt.Sprintf("%d.%d", version/100, version/10%10) }

var (
	plainOption = regexp.MustCompile(`^(-cl-[a-z0-9-]+(=[\w.+]+)?|-w|-Werror|-g|-O[0-3sz])$`)
	// Drivers split the joined options in their own ways, so no operand may hold
	// what any of them could take for the start of an option or a response file.
	hiddenOption = regexp.MustCompile(`(^|[\s"'\\])(@|--?[A-Za-z#])|[\x00-\x1f]`)
	macroOperand = regexp.MustCompile(`^[A-Za-z_]\w*($|[=(])`)
)

// CheckOptions refuses build options that a file may not choose, since an
// option can load a plug-in or write a file. It admits macros, include
// directories, the -cl- family, -w, -Werror, -g and optimisation levels.
func CheckOptions(options []string) error { return checkOptions(options, "-D", "-U", "-I") }

func checkOptions(options []string, withOperand ...string) error {
	for i := 0; i < len(options); i++ {
		option := options[i]
		if plainOption.MatchString(option) {
			continue
		}
		if len(option) < 2 || !slices.Contains(withOperand, option[:2]) {
			return fmt.Errorf("build option %.80q is not allowed in a file or a message; if you trust it, give it with --options", option)
		}
		flag, operand := option[:2], option[2:]
		if operand == "" && i+1 < len(options) {
			i++
			operand = options[i]
		}
		if operand == "" || hiddenOption.MatchString(operand) || flag != "-I" && !macroOperand.MatchString(operand) {
			return fmt.Errorf("%.80q is not allowed after %s in a file or a message; if you trust it, give it with --options", operand, flag)
		}
	}
	return nil
}

var (
	lineSplice = regexp.MustCompile(`(\\|\?\?/)[ \t\f\v]*(\r\n|\n\r|\n|\r)`)
	// The words are refused wherever they stand, so that no comment, digraph or
	// macro can hide a directive. Token pasting could spell the operators.
	readsFile = regexp.MustCompile(`include|import|embed|dependency|_Pragma|incbin|\b_*asm_*\b|##|%:%:|\?\?=|\bmodule\b`)
)

// CheckSealed refuses a case that could make a compiler read a file or load a
// library. It is for cases that come from another machine, and errs on the side of refusing.
func (c *Case) CheckSealed() error {
	if err := checkOptions(c.Options, "-D", "-U"); err != nil {
		return err
	}
	text := lineSplice.ReplaceAllString(c.Body(), "") + "\n" + strings.Join(c.Options, "\n")
	if word := readsFile.FindString(text); word != "" {
		return fmt.Errorf("the case holds %q, and so might read a file", word)
	}
	return nil
}

// Admits returns nil if a case with these requirements is meant for a device, and otherwise the reason.
func (r Requirements) Admits(t Target, platform, device string) error {
	within := func(v int) bool { return v >= r.MinVersion && (r.MaxVersion == 0 || v <= r.MaxVersion) }
	if len(t.Versions) > 0 && !slices.ContainsFunc(t.Versions, within) {
		if slices.Max(t.Versions) < r.MinVersion {
			return fmt.Errorf("the case needs OpenCL C %s", versionName(r.MinVersion))
		}
		return fmt.Errorf("the case needs OpenCL C %s or older", versionName(r.MaxVersion))
	}
	for _, extension := range r.Extensions {
		if !t.Has(extension) {
			return fmt.Errorf("the case needs %s", extension)
		}
	}
	if r.Images && !t.Images {
		return errors.New("the case needs images")
	}
	return errors.Join(matchName("platform", r.Platform, platform), matchName("device", r.Device, device))
}

func matchName(what, pattern, name string) error {
	if pattern == "" {
		return nil
	}
	ok, err := regexp.MatchString(pattern, name)
	if err != nil {
		return fmt.Errorf("%s_regex: %w", what, err)
	}
	if !ok {
		return fmt.Errorf("the case is for a %s that matches %q", what, pattern)
	}
	return nil
}
