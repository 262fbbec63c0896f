.PHONY: gofuzz gofuzz-build compare-clang bench-front

GOFUZZ_TARGETS ?= Preprocessor Parser Checker Header Generator
GOFUZZ_SECONDS ?= 300
GOFUZZ_DIR ?= .cache/gofuzz

# Only the project's own packages are instrumented.
gofuzz-build:
	@mkdir -p $(GOFUZZ_DIR)
	$(GO) tool go-fuzz-build -o $(GOFUZZ_DIR)/targets.zip \
		-preserve "$$($(GO) list -deps ./internal/dev/gofuzz | grep -v /clfuzz/ | paste -sd,)" ./internal/dev/gofuzz

# gofuzz runs each target in turn, and fails if one has left a crasher.
# The generator reads choices and not source, so it starts from no corpus.
gofuzz: gofuzz-build
	@for t in $(GOFUZZ_TARGETS); do \
		dir=$(GOFUZZ_DIR)/$$t; mkdir -p $$dir/corpus $$dir/crashers; \
		[ $$t = Generator ] || cp testdata/cases/*.cl internal/clc/*/testdata/*.cl $$dir/corpus; \
		echo "go-fuzz: Fuzz$$t for $(GOFUZZ_SECONDS) s, in $$dir"; \
		timeout -s INT $(GOFUZZ_SECONDS) $$($(GO) tool -n go-fuzz) -bin $(GOFUZZ_DIR)/targets.zip -func Fuzz$$t \
			-workdir $$dir -procs 1 -timeout 30; \
		[ $$? = 124 ] || exit 1; \
	done
	@! find $(addprefix $(GOFUZZ_DIR)/,$(addsuffix /crashers,$(GOFUZZ_TARGETS))) -name '*.output' | grep .

# compare-clang holds the front end against clang on all that the tests only sample.
compare-clang:
	$(GO) test ./internal/clc/check -v -timeout 1h -run 'Real|Damaged' -full -damaged 5000 -seed 2

# bench-front gives the front end's CPU time as a share of clang -fsyntax-only's.
bench-front:
	$(GO) test ./internal/clc/check -timeout 1h -run '^$$' -bench AgainstClang -benchtime 1x
