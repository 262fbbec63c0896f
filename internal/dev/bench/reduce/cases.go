package main

import (
	"cmp"
	"encoding/csv"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/clfuzz/clfuzz/corpus"
)

// A benchCase is one row of cases.tsv.
type benchCase struct {
	path    string
	verdict corpus.Verdict
	failure string // a regular expression on the log, or a signal's name
	command string // of an offline compiler; empty for a runtime
	icd     string
}

// runtimes gives where Debian puts each runtime. ICD_name in the environment names any other.
var runtimes = map[string]string{
	"pocl3":    "/etc/OpenCL/vendors/pocl.icd",
	"rusticl":  "/etc/OpenCL/vendors/rusticl.icd",
	"clover":   "/etc/OpenCL/vendors/mesa.icd",
	"oclgrind": "/usr/lib/oclgrind/liboclgrind-rt-icd.so",
}

func readCases(dir, only string) ([]benchCase, error) {
	file, err := os.Open(filepath.Join(dir, "cases.tsv"))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	reader := csv.NewReader(file)
	reader.Comma, reader.LazyQuotes = '\t', true
	rows, err := reader.ReadAll()
	if err != nil {
		return nil, err
	}
	if len(rows) == 0 || len(rows[0]) < 4 || !slices.Equal(rows[0][:4], []string{"file", "compiler", "verdict", "failure"}) {
		return nil, fmt.Errorf("%s must begin with the columns file, compiler, verdict and failure", file.Name())
	}
	var cases []benchCase
	for _, row := range rows[1:] {
		c := benchCase{path: filepath.Join(dir, row[0]), verdict: corpus.Verdict(row[2]), failure: row[3]}
		if strings.Contains(row[1], "{}") {
			c.command = row[1]
		} else if c.icd = cmp.Or(os.Getenv("ICD_"+row[1]), runtimes[row[1]]); c.icd == "" {
			return nil, fmt.Errorf("set ICD_%s to that runtime's library or .icd file", row[1])
		}
		if strings.Contains(row[0], only) {
			cases = append(cases, c)
		}
	}
	return cases, nil
}
