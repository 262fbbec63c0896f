version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - gocritic
    - intrange
    - misspell
    - nilerr
    - nolintlint
    - revive
    - rowserrcheck
    - unconvert
    - usestdlibvars
    - wastedassign
  settings:
    gocritic:
      disabled-checks: [ifElseChain]
    nolintlint:
      require-explanation: true
      require-specific: true
    revive:
      rules:
        - name: context-as-argument
          arguments: [{allowTypesBefore: "*testing.T,testing.TB"}]
        - name: error-naming
        - name: error-return
        - name: exported
          arguments: [disableStutteringCheck]
        - name: file-length-limit
          arguments: [{max: 600}]
        - name: indent-error-flow
        - name: package-comments
        - name: receiver-naming
        - name: superfluous-else
        - name: var-naming
    # Each rule lists what a group of packages may import of the project.
    depguard:
      rules:
        clc-types:
          files: ["${base-path}/internal/clc/types/**", "!$test"]
          list-mode: lax
          deny: &project
            - pkg: github.com/clfuzz/clfuzz/
              desc: imports point down the table in docs/architecture.md
        clc-syntax:
          files: ["${base-path}/internal/clc/syntax/**", "!$test"]
          list-mode: lax
          deny: *project
          allow:
            - github.com/clfuzz/clfuzz/internal/clc/types
        clc-builtins:
          files: ["${base-path}/internal/clc/builtins/**", "!$test"]
          list-mode: lax
          deny: *project
          allow:
            - github.com/clfuzz/clfuzz/internal/clc/types
        clc-check:
          files: ["${base-path}/internal/clc/check/**", "!$test"]
          list-mode: lax
          deny: *project
          allow:
            - github.com/clfuzz/clfuzz/internal/clc/types
            - github.com/clfuzz/clfuzz/internal/clc/syntax
            - github.com/clfuzz/clfuzz/internal/clc/builtins
        clc-users:
          files: ["${base-path}/internal/clc/interp/**", "${base-path}/internal/clc/rewrite/**", "!$test"]
          list-mode: lax
          deny: *project
          allow:
            - github.com/clfuzz/clfuzz/internal/clc/types
            - github.com/clfuzz/clfuzz/internal/clc/syntax
            - github.com/clfuzz/clfuzz/internal/clc/builtins
            - github.com/clfuzz/clfuzz/internal/clc/check
        corpus:
          files: ["${base-path}/corpus/**", "!$test"]
          list-mode: lax
          deny: *project
          allow:
            - github.com/clfuzz/clfuzz/internal/clc/types
        drivers:
          files: ["${base-path}/drivers/**", "!$test"]
          list-mode: lax
          deny: *project
          allow:
            - github.com/clfuzz/clfuzz/corpus
            - github.com/clfuzz/clfuzz/drivers
            - github.com/clfuzz/clfuzz/internal/janitor
        janitor:
          files: ["${base-path}/internal/janitor/**", "!$test"]
          list-mode: lax
          deny: *project
        capture:
          files: ["${base-path}/internal/capture/**", "!$test"]
          list-mode: lax
          deny: *project
          allow:
            - github.com/clfuzz/clfuzz/internal/clc
            - github.com/clfuzz/clfuzz/corpus
            - github.com/clfuzz/clfuzz/internal/oracle
            - github.com/clfuzz/clfuzz/internal/janitor
            - github.com/clfuzz/clfuzz/internal/capture
        oracle:
          files: ["${base-path}/internal/oracle/**", "!$test"]
          list-mode: lax
          deny: *project
          allow:
            - github.com/clfuzz/clfuzz/internal/clc
            - github.com/clfuzz/clfuzz/corpus
            - github.com/clfuzz/clfuzz/internal/oracle
        workaround:
          files: ["${base-path}/internal/workaround/**", "!$test"]
          list-mode: lax
          deny: *project
          allow:
            - github.com/clfuzz/clfuzz/internal/clc
            - github.com/clfuzz/clfuzz/corpus
            - github.com/clfuzz/clfuzz/internal/oracle
            - github.com/clfuzz/clfuzz/internal/cause
        generator:
          files: ["${base-path}/generator/**", "!$test"]
          list-mode: lax
          deny: *project
          allow:
            - github.com/clfuzz/clfuzz/internal/clc
            - github.com/clfuzz/clfuzz/corpus
            - github.com/clfuzz/clfuzz/internal/oracle
            - github.com/clfuzz/clfuzz/internal/workaround
            - github.com/clfuzz/clfuzz/generator
        feeds:
          files: ["${base-path}/internal/clc/feeds/**", "!$test"]
          list-mode: lax
          deny: *project
          allow:
            - github.com/clfuzz/clfuzz/internal/clc
        reducer:
          files: ["${base-path}/reducer/**", "!$test"]
          list-mode: lax
          deny: *project
          allow:
            - github.com/clfuzz/clfuzz/internal/clc
            - github.com/clfuzz/clfuzz/corpus
            - github.com/clfuzz/clfuzz/internal/oracle
        triage:
          files: ["${base-path}/triage/**", "!$test"]
          list-mode: lax
          deny: *project
          allow:
            - github.com/clfuzz/clfuzz/corpus
            - github.com/clfuzz/clfuzz/drivers$
            - github.com/clfuzz/clfuzz/internal/cause
            - github.com/clfuzz/clfuzz/internal/clc/builtins
        cause:
          files: ["${base-path}/internal/cause/**", "!$test"]
          list-mode: lax
          deny: *project
        finding:
          files: ["${base-path}/internal/finding/**", "!$test"]
          list-mode: lax
          deny: *project
          allow:
            - github.com/clfuzz/clfuzz/corpus
            - github.com/clfuzz/clfuzz/drivers$
            - github.com/clfuzz/clfuzz/internal/cause
            - github.com/clfuzz/clfuzz/triage
        tracker:
          files: ["${base-path}/internal/tracker/**", "!$test"]
          list-mode: lax
          deny: *project
          allow:
            - github.com/clfuzz/clfuzz/corpus
            - github.com/clfuzz/clfuzz/drivers$
            - github.com/clfuzz/clfuzz/internal/cause
            - github.com/clfuzz/clfuzz/triage
            - github.com/clfuzz/clfuzz/internal/finding
            - github.com/clfuzz/clfuzz/internal/tracker
        diagnose:
          files: ["${base-path}/internal/diagnose/**", "!$test"]
          list-mode: lax
          deny: *project
          allow:
            - github.com/clfuzz/clfuzz/corpus
            - github.com/clfuzz/clfuzz/drivers$
            - github.com/clfuzz/clfuzz/internal/oracle
            - github.com/clfuzz/clfuzz/internal/cause
            - github.com/clfuzz/clfuzz/internal/workaround
            - github.com/clfuzz/clfuzz/internal/diagnose/llvmtest
            - github.com/clfuzz/clfuzz/reducer
            - github.com/clfuzz/clfuzz/triage
            - github.com/clfuzz/clfuzz/internal/finding
            - github.com/clfuzz/clfuzz/internal/tracker/store
        campaign:
          files: ["${base-path}/internal/campaign/**", "!$test"]
          list-mode: lax
          deny: *project
          allow:
            - github.com/clfuzz/clfuzz/corpus
            - github.com/clfuzz/clfuzz/drivers$
            - github.com/clfuzz/clfuzz/internal/oracle
            - github.com/clfuzz/clfuzz/internal/cause
            - github.com/clfuzz/clfuzz/internal/workaround
            - github.com/clfuzz/clfuzz/generator
            - github.com/clfuzz/clfuzz/triage
            - github.com/clfuzz/clfuzz/internal/finding
            - github.com/clfuzz/clfuzz/internal/tracker/store
            - github.com/clfuzz/clfuzz/internal/diagnose
            - github.com/clfuzz/clfuzz/internal/campaign
        commands:
          files: ["${base-path}/cmd/**", "!$test"]
          list-mode: lax
          deny:
            - pkg: github.com/clfuzz/clfuzz/internal/dev
              desc: tooling is not part of the product
        unlisted:
          files:
            - $all
            - "!$test"
            - "!${base-path}/internal/clc/types/**"
            - "!${base-path}/internal/clc/syntax/**"
            - "!${base-path}/internal/clc/builtins/**"
            - "!${base-path}/internal/clc/check/**"
            - "!${base-path}/internal/clc/interp/**"
            - "!${base-path}/internal/clc/rewrite/**"
            - "!${base-path}/corpus/**"
            - "!${base-path}/drivers/**"
            - "!${base-path}/internal/janitor/**"
            - "!${base-path}/internal/capture/**"
            - "!${base-path}/internal/oracle/**"
            - "!${base-path}/internal/workaround/**"
            - "!${base-path}/generator/**"
            - "!${base-path}/internal/clc/feeds/**"
            - "!${base-path}/reducer/**"
            - "!${base-path}/triage/**"
            - "!${base-path}/internal/cause/**"
            - "!${base-path}/internal/finding/**"
            - "!${base-path}/internal/tracker/**"
            - "!${base-path}/internal/diagnose/**"
            - "!${base-path}/internal/campaign/**"
            - "!${base-path}/cmd/**"
            - "!${base-path}/internal/dev/**"
          list-mode: lax
          deny:
            - pkg: github.com/clfuzz/clfuzz/
              desc: give this package a rule in .golangci.yml and a row in docs/architecture.md
  exclusions:
    presets: [std-error-handling]
    rules:
      # Outside internal/, every exported name is promised and so documented.
      - path: (^|/)internal/
        linters: [revive]
        text: "^exported: exported (method|const)"
      # The code that cgo generates compares 0 with 0.
      - path: drivers/internal/opencl/|internal/capture/layer/
        linters: [gocritic]
        text: dupSubExpr

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
