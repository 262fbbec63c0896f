# bench-fuzz runs CLsmith and then clfuzz on the same devices and cores, and
# compares them. docs/benchmarks.md has the method.
#
#   CLSMITH  the user's own checkout of CLSmith, with its programs built
#   FOR      how long each tool runs
#   CORES    the cores that they get, as taskset takes them
#   RECORD   a file that keeps CLsmith's side, to be reused if it is there
#   ARGS     further flags, such as --device pocl-3.1
FOR ?= 15m
CORES ?= 0-$(shell expr $$(nproc) - 1)

.PHONY: bench-fuzz
bench-fuzz: build
	@test -n "$(CLSMITH)$(RECORD)" || { echo "usage: make bench-fuzz CLSMITH=DIR [FOR=15m] [CORES=0-1] [RECORD=FILE] [ARGS=...]" >&2; exit 2; }
	$(GO) build -o bin/bench-fuzz ./internal/dev/bench/fuzz
	taskset -c $(CORES) bin/bench-fuzz --clsmith "$(CLSMITH)" --record "$(RECORD)" --for $(FOR) $(ARGS)
