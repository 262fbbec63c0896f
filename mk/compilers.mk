.PHONY: compilers

# compilers sets up the newest compilers, verifiers and runners in .cache/compilers, where bin/clfuzz finds them.
compilers:
	@scripts/compilers .cache/compilers
