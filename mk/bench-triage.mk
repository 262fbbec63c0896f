# bench-triage reduces every hit that the store DB has kept, so that its rows can
# be held against causes. docs/triage.md has the method.
.PHONY: bench-triage
bench-triage:
	@test -n "$(DB)" || { echo "usage: make bench-triage DB=FILE [ARGS=...]" >&2; exit 2; }
	@$(GO) build -o bin/bench-triage ./internal/dev/bench/triage
	@bin/bench-triage --db "$(DB)" $(ARGS)
