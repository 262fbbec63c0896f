# bench-reduce runs reduce and then Debian's cvise on each case of a directory, and
# bench-reduce-jobs runs reduce with two jobs and with one. docs/benchmarks.md has the method.
#
#   CASES  a directory with cases.tsv and its kernels
#   CAP    stop C-Vise at this many times our CPU time; 0 lets it finish
#   ARGS   further flags, such as --jobs 4 or --only nvptx
CAP ?= 0

.PHONY: bench-reduce bench-reduce-jobs bin/bench-reduce
bench-reduce: bin/bench-reduce
	@scripts/setup fuzz bench-reduce
	bin/bench-reduce --cases "$(CASES)" --cap $(CAP) $(ARGS)

bench-reduce-jobs: bin/bench-reduce
	bin/bench-reduce --cases "$(CASES)" --scaling --jobs 2 $(ARGS)

bin/bench-reduce: build
	@test -n "$(CASES)" || { echo "usage: make bench-reduce CASES=DIR [CAP=12] [ARGS=...]" >&2; exit 2; }
	$(GO) build -o $@ ./internal/dev/bench/reduce
