package corpus

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxFileSize is the most bytes that a case file may have.
const MaxFileSize = 64 << 20

// ReadText reads a text file of at most MaxFileSize bytes. A byte order mark selects UTF-8 or UTF-16.
func ReadText(path string) (string, error) {
	f, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(f, MaxFileSize+1))
	if err != nil {
		return "", err
	}
	return decode(path, data)
}

func decode(path string, data []byte) (string, error) {
	if len(data) > MaxFileSize {
		return "", fmt.Errorf("%s: larger than the limit of %d MiB", displayName(path), MaxFileSize>>20)
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return "", fmt.Errorf("%s: %w", displayName(path), err)
	}
	return string(text), nil
}

func displayName(path string) string { return cmp.Or(path, "case") }

// Load reads a case from a .cl file, or from one of piglit's .program_test files.
// It neither checks the build options nor adds DefaultStd.
func Load(path string) (*Case, error) {
	text, err := ReadText(path)
	if err != nil {
		return nil, err
	}
	c, sourceFile, err := parseFile(path, text, filepath.Dir(path))
	if err != nil || sourceFile == "" {
		return c, err
	}
	if !filepath.IsLocal(sourceFile) {
		return nil, fmt.Errorf("%s: program_source_file %q lies outside the file's directory", path, sourceFile)
	}
	c.Path = filepath.Join(filepath.Dir(path), sourceFile)
	if c.Source, err = ReadText(c.Path); err != nil {
		return nil, fmt.Errorf("%s: program_source_file: %w", path, err)
	}
	return c, nil
}

// Parse is Load for a file's content. It opens no file: path only names the case.
func Parse(path string, data []byte) (*Case, error) {
	text, err := decode(path, data)
	if err != nil {
		return nil, err
	}
	c, sourceFile, err := parseFile(path, text, "")
	if sourceFile != "" {
		return nil, fmt.Errorf("%s: program_source_file is allowed only in a file on disk", displayName(path))
	}
	return c, err
}

var (
	sectionLine = regexp.MustCompile(`(?mi)^[ \t*]*\[[ \t]*(config|test)[ \t]*\][ \t]*(#.*)?\r?$`)
	// keyLine tells a header that is not opened by /*! from a comment about something else.
	keyLine = regexp.MustCompile(`(?mi)^[ \t*/]*(kernel_name|build_options|global_size|arg_in|arg_out|expect_build_fail|clc_version_min)[ \t]*:`)
	// slashedConfig begins a header that was written with // comments.
	slashedConfig = regexp.MustCompile(`(?mi)^[ \t]*//[/!]?[ \t]*\[config\][ \t]*\r?$`)
	// margin is the star that some editors put before each line of a comment.
	margin     = regexp.MustCompile(`(?m)^[ \t]*\*+`)
	sourceLine = regexp.MustCompile(`(?m)^[ \t]*\[[ \t]*program source[ \t]*\][ \t]*\r?\n`)
	// loneReturns turns a carriage return that ends a line by itself into a newline.
	loneReturns = strings.NewReplacer("\r\n", "\r\n", "\r", "\n")
)

// parseFile also returns the name of the file that holds the source, if that is another.
// Data files are read from dir; with an empty dir they are refused.
func parseFile(path, text, dir string) (c *Case, sourceFile string, err error) {
	text = loneReturns.Replace(text)
	c = &Case{Path: path, Source: text}
	if filepath.Ext(path) == ".program_test" {
		return parseProgramTest(c, dir)
	}
	start, end := findHeader(text)
	if start == end {
		return c, "", refuseSlashedHeader(path, text)
	}
	line := 1 + strings.Count(text[:start], "\n")
	header, closed := strings.CutSuffix(text[start+len("/*"):end], "*/")
	if strings.HasPrefix(header, "!") {
		closed = closed && strings.HasSuffix(header, "!")
	}
	header = margin.ReplaceAllString(strings.Trim(header, "!*"), "")
	if !closed {
		return nil, "", fmt.Errorf("%s:%d: the header does not end with !*/", displayName(path), line)
	}
	if again, stop := findHeader(text[end:]); again != stop {
		return nil, "", fmt.Errorf("%s:%d: a second header", displayName(path), 1+strings.Count(text[:end+again], "\n"))
	}
	return parseHeader(c, header, line, dir)
}

func refuseSlashedHeader(path, text string) error {
	const reach = 64 << 10
	head := text[:min(len(text), reach)]
	if !strings.Contains(head, "onfig]") {
		return nil
	}
	at := slashedConfig.FindStringIndex(head)
	if at == nil || !keyLine.MatchString(head[at[1]:]) {
		return nil
	}
	return fmt.Errorf("%s:%d: a header must stand between /*! and !*/, not in // comments", displayName(path), 1+strings.Count(head[:at[0]], "\n"))
}

// parseProgramTest reads a header that is not in a comment. The source is another file or a section.
func parseProgramTest(c *Case, dir string) (*Case, string, error) {
	header := c.Source
	c.Source = ""
	if at := sourceLine.FindStringIndex(header); at != nil {
		header, c.Source = header[:at[0]], header[at[1]:]
		if next := sectionLine.FindStringIndex(c.Source); next != nil {
			blank := strings.Repeat("\n", 1+strings.Count(c.Source[:next[0]], "\n"))
			header, c.Source = header+blank+c.Source[next[0]:], c.Source[:next[0]]
		}
	}
	return parseHeader(c, header, 1, dir)
}

// findHeader returns the extent of the first comment that holds a section,
// which tells it from a Doxygen comment. The extent is empty if there is none.
func findHeader(text string) (start, end int) {
	for end < len(text) {
		piece, _, closed := strings.Cut(text[end:], "*/")
		open := strings.Index(piece, "/*!")
		marked := open >= 0
		if !marked {
			open = strings.LastIndex(piece, "/*")
		}
		start, end = end+open, end+len(piece)
		if closed {
			end += len("*/")
		}
		if open < 0 || !strings.Contains(piece[open:], "[") {
			continue
		}
		inside := strings.Trim(piece[open+len("/*"):], "!*")
		if sectionLine.MatchString(inside) && (marked || keyLine.MatchString(inside)) {
			return start, end
		}
	}
	return 0, 0
}

// Body is the source without its header.
func (c *Case) Body() string {
	start, end := findHeader(c.Source)
	if start == end {
		return c.Source
	}
	return c.Source[:start] + strings.TrimPrefix(strings.TrimPrefix(c.Source[end:], "\r"), "\n")
}

// Hash identifies what a device is given: the body, the options, and each
// test's kernel, launch and inputs. It is SHA-256, in hexadecimal.
func (c *Case) Hash() string {
	h := sha256.New()
	body := c.Body()
	fmt.Fprintf(h, "%d %s %q\n", len(body), body, WithDefaultStd(c.Options))
	if c.Variant != "" {
		fmt.Fprintf(h, "%q\n", c.Variant)
	}
	for _, t := range c.Tests {
		fmt.Fprintf(h, "%q %v %d\n", t.Kernel, t.Launch.normal(), len(t.Args))
		for i, a := range t.Args {
			if owner := t.Owner(i); owner != i {
				fmt.Fprintf(h, "alias %d\n", owner)
				continue
			}
			fmt.Fprintf(h, "%d %t %d %d %q\n", a.Kind, a.Unset, a.Size, len(a.Data), a.Attrs)
			if !a.Unset {
				h.Write(a.withoutPadding())
			}
		}
	}
	return hex.EncodeToString(h.Sum(nil))
}
