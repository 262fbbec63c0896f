PREFIX ?= $(if $(filter 0,$(shell id -u)),/usr/local,$(HOME)/.local)

.PHONY: install dist

# install copies the programs, man pages, completions and systemd units under $(DESTDIR)$(PREFIX).
install: build
	scripts/install "$(PREFIX)" "$(DESTDIR)"

# dist leaves a tarball and a Debian package in dist/.
dist: build
	scripts/dist
