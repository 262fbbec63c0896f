GO ?= go
GOLANGCI_VERSION := 2.12.2
# --version names the commit whenever git can, whatever GOFLAGS says; if git cannot, the build still works.
STAMP = $(if $(shell test -e .git && git rev-parse HEAD 2>/dev/null),true,false)

.DEFAULT_GOAL := build
.PHONY: build test test-race fuzz lint clean

# build leaves bin/clfuzz and bin/reduce.
build:
	@scripts/setup build
	$(GO) build -buildvcs=$(STAMP) -o bin/ ./cmd/...

# fuzz installs the compilers that are missing and runs a short campaign on them.
fuzz:
	@scripts/setup build fuzz
	@$(MAKE) --no-print-directory build
	bin/clfuzz fuzz --for 2m

# test installs what the tests need and runs them.
test:
	@scripts/setup build fuzz test
	$(GO) test -timeout 20m ./...

# test-race runs every package's quicker tests under the race detector.
test-race:
	@scripts/setup build fuzz test
	$(GO) test -race -vet=off -short -timeout 20m ./...

lint:
	@GO=$(GO) scripts/golangci-lint $(GOLANGCI_VERSION) run
	$(GO) vet ./...
	@GO=$(GO) scripts/check-api

clean:
	rm -rf bin dist

include $(wildcard mk/*.mk)
