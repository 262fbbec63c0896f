.PHONY: check-farm check-slurm bench-farm

# check-farm kills a hub, three agents and their link 20 times, with each kind of NATS server.
check-farm:
	@scripts/setup build fuzz test
	$(GO) test ./cmd/clfuzz -run '^TestFarmLosesNothing$$' -v -count 1 -timeout 20m -faults 20

# bench-farm replays a real agent's findings to one hub, from AGENTS agents at ten times the speed.
AGENTS ?= 500
bench-farm:
	@scripts/setup build fuzz
	$(GO) test ./cmd/clfuzz -run '^TestHubKeepsUp$$' -v -count 1 -timeout 30m -agents $(AGENTS)

# check-slurm runs packaging/clfuzz.sbatch on a Slurm of its own.
check-slurm: build
	@scripts/setup fuzz slurm
	$$([ "$$(id -u)" = 0 ] || echo sudo) scripts/check-slurm
