.PHONY: bench-dashboard

# bench-dashboard times each page on a store with a million hits and on one with a hundredth of that.
bench-dashboard:
	$(GO) test ./internal/tracker/store -run '^$$' -bench Pages -benchtime 31x -timeout 30m
