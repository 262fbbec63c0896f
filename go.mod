module github.com/clfuzz/clfuzz

go 1.26.8
