# bench-discovery runs a campaign of this build beside one of the last release,
# and plots their bugs against time. docs/benchmarks.md has the method.
#
#   FOR      how long they run
#   RELEASE  the release's clfuzz; by default it is built from this repository's history
#   DEVICES  flags for both campaigns, such as --device pocl-7.1
#   ARGS     flags for the benchmark: --jobs N (for each), --seed N, --out DIR
RELEASE_COMMIT := e8eca11
RELEASE ?= .cache/$(RELEASE_COMMIT)/bin/clfuzz

.PHONY: bench-discovery
bench-discovery: build $(RELEASE)
	$(GO) build -o bin/bench-discovery ./internal/dev/bench/discovery
	bin/bench-discovery --release "$(RELEASE)" --for $(FOR) $(ARGS) -- $(DEVICES)

.cache/$(RELEASE_COMMIT)/bin/clfuzz:
	mkdir -p .cache/$(RELEASE_COMMIT)
	git archive $(RELEASE_COMMIT) | tar -x -C .cache/$(RELEASE_COMMIT)
	cd .cache/$(RELEASE_COMMIT) && $(GO) build -buildvcs=false -o bin/ ./cmd/clfuzz
