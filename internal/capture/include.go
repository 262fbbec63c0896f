package capture

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/oracle/reference"
)

// A program may delete or change its headers as soon as it has built. So each #include gives way
// to the file's text, in every branch of an #if: which branch counts is for each device to say.

// directives finds each #include with its operand, and each #pragma once. It also matches comments and literals, to pass over them.
var directives = regexp.MustCompile(`(?m)//(?:\\\r?\n|[^\n])*|/\*(?s:.*?)\*/|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'` +
	`|^[ \t]*#[ \t]*(?:include\b[ \t]*("[^"\n]+"|<[^>\n]+>|[^\r\n]+)|(pragma[ \t]+once\b))`)

// maxInlined bounds the text of all inclusions together.
const maxInlined = 32 << 20

// headerDir is where the headers that were given to clCompileProgram seem to be.
const headerDir = "/clCompileProgram"

type inliner struct {
	dirs    []string
	headers map[string]string
	// computed has what each #include of a macro came to, by its label.
	computed map[string]string
	open     []string // the files that are being inlined
	size     int
	missed   bool
}

// inlineIncludes makes c stand by itself. Its relative names start from dir.
// If some #include stays, so do the -I options, as absolute names.
func inlineIncludes(c *corpus.Case, target corpus.Target, dir string, headers map[string]string) error {
	n := &inliner{dirs: []string{headerDir}, headers: headers, computed: map[string]string{}}
	var others, searched []string
	for i := 0; i < len(c.Options); i++ {
		name, ok := strings.CutPrefix(c.Options[i], "-I")
		if !ok {
			others = append(others, c.Options[i])
			continue
		}
		if name == "" && i+1 < len(c.Options) {
			i++
			name = c.Options[i]
		}
		n.dirs, searched = append(n.dirs, within(dir, name)), append(searched, "-I"+within(dir, name))
	}
	if c.Options = others; !strings.Contains(c.Source, "include") {
		return nil
	}
	n.dirs = append(n.dirs, dir)
	main := filepath.Join(headerDir, "program")
	n.expandOperands(main, c, target)
	text := n.inline(main, c.Source)
	if n.missed || n.size > maxInlined {
		c.Options = append(append(c.Options, searched...), "-I"+dir)
	}
	if n.size > maxInlined {
		return fmt.Errorf("they come to more than %d MiB", maxInlined>>20)
	}
	c.Source = text
	return nil
}

func within(dir, name string) string {
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(dir, name)
}

func (n *inliner) read(path string) (string, error) {
	for name, text := range n.headers {
		if filepath.Join(headerDir, name) == path {
			return text, nil
		}
	}
	text, err := syntax.ReadFile(path)
	return string(text), err
}

// replaceDirectives calls f for each directive, with an empty operand for #pragma once.
func replaceDirectives(text string, f func(directive, operand string) string) string {
	if !strings.Contains(text, "include") && !strings.Contains(text, "once") {
		return text
	}
	return directives.ReplaceAllStringFunc(text, func(match string) string {
		if !strings.HasPrefix(strings.TrimLeft(match, " \t"), "#") {
			return match
		}
		return f(match, directives.FindStringSubmatch(match)[1])
	})
}

func isComputed(operand string) bool { return operand != "" && operand[0] != '"' && operand[0] != '<' }

// label makes an identifier that stands for a file, or for a directive in it.
func label(path, operand string) string {
	return fmt.Sprintf("clfuzz_include_%.8x", sha256.Sum256([]byte(path+"\x00"+operand)))
}

var labelled = regexp.MustCompile(`(?m)^\s*(clfuzz_include_\w+) *(.+)$`)

// expandOperands has the preprocessor say what the computed includes name, by
// repeating each operand as ordinary text. It learns nothing of a program with errors.
func (n *inliner) expandOperands(main string, c *corpus.Case, target corpus.Target) {
	config, err := reference.Config(c, target, reference.Options{})
	if err != nil {
		return
	}
	echo := func(path, text string) string {
		return replaceDirectives(text, func(directive, operand string) string {
			if !isComputed(operand) {
				return directive
			}
			code, _, _ := strings.Cut(operand, "/*")
			return label(path, operand) + " " + code + "\n" + directive
		})
	}
	config.IncludeDirs = n.dirs
	config.ReadFile = func(path string) ([]byte, error) {
		text, err := n.read(path)
		return []byte(echo(path, text)), err
	}
	text, _ := syntax.Preprocess(main, echo(main, c.Source), config)
	for _, m := range labelled.FindAllStringSubmatch(text, -1) {
		name := strings.TrimSpace(m[2])
		if name[0] == '<' {
			name = strings.ReplaceAll(name, " ", "")
		}
		if earlier, seen := n.computed[m[1]]; seen && earlier != name {
			name = "" // it names several files
		}
		n.computed[m[1]] = name
	}
}

// find returns the file that an operand in the file from names.
func (n *inliner) find(from, operand string) (path, text string, found bool) {
	if isComputed(operand) {
		operand = n.computed[label(from, operand)]
	}
	if len(operand) < 3 {
		return "", "", false
	}
	dirs := n.dirs
	if operand[0] == '"' {
		dirs = slices.Concat([]string{filepath.Dir(from)}, dirs)
	}
	for _, dir := range dirs {
		path = within(dir, operand[1:len(operand)-1])
		if text, err := n.read(path); err == nil {
			return path, text, true
		}
	}
	return "", "", false
}

func (n *inliner) inline(path, text string) string {
	if n.size += len(text); n.size > maxInlined {
		return ""
	}
	n.open = append(n.open, path)
	once := false
	text = replaceDirectives(text, func(directive, operand string) string {
		if operand == "" {
			once = true
			return ""
		}
		file, content, found := n.find(path, operand)
		switch {
		case !found:
			n.missed = true
			return directive
		case slices.Contains(n.open, file):
			return "" // only its guard would be read
		}
		name := strings.TrimPrefix(file, headerDir+"/")
		return fmt.Sprintf("// start of %q\n%s\n\n// end of %[1]q\n%[3]s", name, n.inline(file, content), openComment(operand))
	})
	if n.open = n.open[:len(n.open)-1]; once {
		return fmt.Sprintf("#ifndef %s\n#define %[1]s\n%s\n\n#endif", label(path, ""), text)
	}
	return text
}

// openComment is the comment that follows a computed operand, since it may run on to the next line.
func openComment(operand string) string {
	if at := strings.Index(operand, "/*"); at >= 0 && isComputed(operand) {
		return operand[at:]
	}
	return ""
}
