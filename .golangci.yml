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
    # Imports point down. Each rule is one layer, and denies the layers above it.
    depguard:
      rules:
        services:
          files: ["${base-path}/internal/farm/**", "${base-path}/internal/dashboard/**", "${base-path}/internal/campaign/**", "!$test"]
          deny:
            - pkg: github.com/clfuzz/clfuzz/cmd
        diagnose:
          files: ["${base-path}/internal/diagnose/**", "!$test"]
          deny:
            - pkg: github.com/clfuzz/clfuzz/cmd
            - pkg: github.com/clfuzz/clfuzz/internal/farm
            - pkg: github.com/clfuzz/clfuzz/internal/dashboard
            - pkg: github.com/clfuzz/clfuzz/internal/campaign
        records:
          files: ["${base-path}/internal/store/**", "${base-path}/internal/report/**", "!$test"]
          deny:
            - pkg: github.com/clfuzz/clfuzz/cmd
            - pkg: github.com/clfuzz/clfuzz/internal/farm
            - pkg: github.com/clfuzz/clfuzz/internal/dashboard
            - pkg: github.com/clfuzz/clfuzz/internal/campaign
            - pkg: github.com/clfuzz/clfuzz/internal/diagnose
        algorithms:
          files: ["${base-path}/generator/**", "${base-path}/reducer/**", "${base-path}/triage/**", "!$test"]
          deny:
            - pkg: github.com/clfuzz/clfuzz/cmd
            - pkg: github.com/clfuzz/clfuzz/internal/farm
            - pkg: github.com/clfuzz/clfuzz/internal/dashboard
            - pkg: github.com/clfuzz/clfuzz/internal/campaign
            - pkg: github.com/clfuzz/clfuzz/internal/diagnose
            - pkg: github.com/clfuzz/clfuzz/internal/store
            - pkg: github.com/clfuzz/clfuzz/internal/report
        reference-users:
          files: ["${base-path}/internal/launch/**", "${base-path}/internal/workaround/**", "!$test"]
          deny:
            - pkg: github.com/clfuzz/clfuzz/cmd
            - pkg: github.com/clfuzz/clfuzz/internal/farm
            - pkg: github.com/clfuzz/clfuzz/internal/dashboard
            - pkg: github.com/clfuzz/clfuzz/internal/campaign
            - pkg: github.com/clfuzz/clfuzz/internal/diagnose
            - pkg: github.com/clfuzz/clfuzz/internal/store
            - pkg: github.com/clfuzz/clfuzz/internal/report
            - pkg: github.com/clfuzz/clfuzz/generator
            - pkg: github.com/clfuzz/clfuzz/reducer
            - pkg: github.com/clfuzz/clfuzz/triage
        devices-and-reference:
          files: ["${base-path}/drivers/**", "${base-path}/internal/reference/**", "!$test"]
          deny:
            - pkg: github.com/clfuzz/clfuzz/cmd
            - pkg: github.com/clfuzz/clfuzz/internal/farm
            - pkg: github.com/clfuzz/clfuzz/internal/dashboard
            - pkg: github.com/clfuzz/clfuzz/internal/campaign
            - pkg: github.com/clfuzz/clfuzz/internal/diagnose
            - pkg: github.com/clfuzz/clfuzz/internal/store
            - pkg: github.com/clfuzz/clfuzz/internal/report
            - pkg: github.com/clfuzz/clfuzz/generator
            - pkg: github.com/clfuzz/clfuzz/reducer
            - pkg: github.com/clfuzz/clfuzz/triage
            - pkg: github.com/clfuzz/clfuzz/internal/launch
            - pkg: github.com/clfuzz/clfuzz/internal/workaround
        language:
          files: ["${base-path}/corpus/**", "${base-path}/internal/clc/**", "!$test"]
          deny:
            - pkg: github.com/clfuzz/clfuzz/cmd
            - pkg: github.com/clfuzz/clfuzz/internal/farm
            - pkg: github.com/clfuzz/clfuzz/internal/dashboard
            - pkg: github.com/clfuzz/clfuzz/internal/campaign
            - pkg: github.com/clfuzz/clfuzz/internal/diagnose
            - pkg: github.com/clfuzz/clfuzz/internal/store
            - pkg: github.com/clfuzz/clfuzz/internal/report
            - pkg: github.com/clfuzz/clfuzz/generator
            - pkg: github.com/clfuzz/clfuzz/reducer
            - pkg: github.com/clfuzz/clfuzz/triage
            - pkg: github.com/clfuzz/clfuzz/internal/launch
            - pkg: github.com/clfuzz/clfuzz/internal/workaround
            - pkg: github.com/clfuzz/clfuzz/drivers
            - pkg: github.com/clfuzz/clfuzz/internal/reference
        clc-types:
          files: ["**/internal/clc/types/**", "!$test"]
          deny:
            - pkg: github.com/clfuzz/clfuzz/internal/clc/syntax
            - pkg: github.com/clfuzz/clfuzz/internal/clc/builtins
            - pkg: github.com/clfuzz/clfuzz/internal/clc/check
            - pkg: github.com/clfuzz/clfuzz/internal/clc/interp
            - pkg: github.com/clfuzz/clfuzz/internal/clc/rewrite
        clc-syntax:
          files: ["**/internal/clc/syntax/**", "!$test"]
          deny:
            - pkg: github.com/clfuzz/clfuzz/internal/clc/builtins
            - pkg: github.com/clfuzz/clfuzz/internal/clc/check
            - pkg: github.com/clfuzz/clfuzz/internal/clc/interp
            - pkg: github.com/clfuzz/clfuzz/internal/clc/rewrite
        clc-builtins:
          files: ["**/internal/clc/builtins/**", "!$test"]
          deny:
            - pkg: github.com/clfuzz/clfuzz/internal/clc/check
            - pkg: github.com/clfuzz/clfuzz/internal/clc/interp
            - pkg: github.com/clfuzz/clfuzz/internal/clc/rewrite
        clc-check:
          files: ["**/internal/clc/check/**", "!$test"]
          deny:
            - pkg: github.com/clfuzz/clfuzz/internal/clc/interp
            - pkg: github.com/clfuzz/clfuzz/internal/clc/rewrite
        clc-interp:
          files: ["**/internal/clc/interp/**", "!$test"]
          deny:
            - pkg: github.com/clfuzz/clfuzz/internal/clc/rewrite
  exclusions:
    presets: [std-error-handling]
    rules:
      # Outside internal/, every exported name is promised and so documented.
      - path: (^|/)internal/
        linters: [revive]
        text: "^exported: exported (method|const)"
      # The code that cgo generates compares 0 with 0.
      - path: drivers/internal/opencl/
        linters: [gocritic]
        text: dupSubExpr

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
