version: "2"

run:
  timeout: 10m

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - gocritic
    - gocyclo
    - intrange
    - makezero
    - nilnesserr
    - nolintlint
    - reassign
    - revive
    - unconvert
    - unparam
    - usestdlibvars
    - wastedassign
  exclusions:
    presets:
      - std-error-handling
    rules:
      # A struct's tag cannot be split.
      - {linters: [lll], source: 'help:".*`$'}
  settings:
    gocyclo:
      min-complexity: 25
    nolintlint:
      require-explanation: true
      require-specific: true
    depguard:
      # Which of perfgate's packages each one may import. Tests may import any.
      rules:
        testkit:
          list-mode: lax
          files: ["!$test", "!${base-path}/gate/testkit/**"]
          deny:
            - {pkg: github.com/perfgate-jl/perfgate/gate/testkit, desc: it is for tests}
        gate:
          list-mode: lax
          files: ["${base-path}/gate/*.go", "!$test"]
          deny:
            - {pkg: github.com/perfgate-jl/perfgate/render, desc: the pipeline returns a report and the caller renders it}
            - {pkg: github.com/perfgate-jl/perfgate/gate/advisor, desc: no model has a part in a verdict}
        stages:
          list-mode: lax
          files: ["${base-path}/gate/internal/**", "!$test"]
          deny:
            - {pkg: github.com/perfgate-jl/perfgate/render, desc: the pipeline returns a report and the caller renders it}
            - {pkg: github.com/perfgate-jl/perfgate/gate/advisor, desc: no model has a part in a verdict}
            - {pkg: github.com/perfgate-jl/perfgate/gate/diagnose, desc: explanations come after the verdict}
        cache:
          list-mode: lax
          files: ["${base-path}/gate/cache/**", "!$test"]
          deny: &ours
            - {pkg: github.com/perfgate-jl/perfgate, desc: see the table of imports in docs/architecture.md}
          allow:
            - github.com/perfgate-jl/perfgate/gate/files
        leaves:
          list-mode: lax
          files: ["${base-path}/gate/stats/**", "${base-path}/gate/files/**", "!$test"]
          deny: *ours
        report:
          list-mode: lax
          files: ["${base-path}/gate/report/**", "!$test"]
          deny: *ours
          allow:
            - github.com/perfgate-jl/perfgate/gate/files
        derive:
          list-mode: lax
          files: ["${base-path}/gate/derive/**", "!$test"]
          deny: *ours
          allow:
            - github.com/perfgate-jl/perfgate/gate/files
            - github.com/perfgate-jl/perfgate/gate/reach
            - github.com/perfgate-jl/perfgate/gate/report
            - github.com/perfgate-jl/perfgate/gate/suite
            - github.com/perfgate-jl/perfgate/gate/worker
        scaffold:
          list-mode: lax
          files: ["${base-path}/gate/scaffold/**", "!$test"]
          deny: *ours
          allow:
            - github.com/perfgate-jl/perfgate/gate/derive
            - github.com/perfgate-jl/perfgate/gate/suite
            - github.com/perfgate-jl/perfgate/gate/config
            - github.com/perfgate-jl/perfgate/gate/files
            - github.com/perfgate-jl/perfgate/gate/report
        config:
          list-mode: lax
          files: ["${base-path}/gate/config/**", "!$test"]
          deny: *ours
          allow:
            - github.com/perfgate-jl/perfgate/gate/files
            - github.com/perfgate-jl/perfgate/gate/perfchecker
            - github.com/perfgate-jl/perfgate/gate/report
        perfchecker:
          list-mode: lax
          files: ["${base-path}/gate/perfchecker/**", "!$test"]
          deny: *ours
          allow:
            - github.com/perfgate-jl/perfgate/gate/version
            - github.com/perfgate-jl/perfgate/gate/files
            - github.com/perfgate-jl/perfgate/gate/report
            - github.com/perfgate-jl/perfgate/gate/stats
        worker:
          list-mode: lax
          files: ["${base-path}/gate/worker/**", "!$test"]
          deny: *ours
          allow:
            - github.com/perfgate-jl/perfgate/gate/cache
            - github.com/perfgate-jl/perfgate/gate/files
            - github.com/perfgate-jl/perfgate/gate/report
        targets:
          list-mode: lax
          files: ["${base-path}/targets/**", "!$test"]
          deny: *ours
          allow:
            - github.com/perfgate-jl/perfgate/gate/gitcmd
            - github.com/perfgate-jl/perfgate/gate/version
            - github.com/perfgate-jl/perfgate/gate/cache
            - github.com/perfgate-jl/perfgate/gate/files
            - github.com/perfgate-jl/perfgate/gate/report
            - github.com/perfgate-jl/perfgate/gate/worker
            - github.com/perfgate-jl/perfgate/targets
        suite:
          list-mode: lax
          files: ["${base-path}/gate/suite/**", "!$test"]
          deny: *ours
          allow:
            - github.com/perfgate-jl/perfgate/gate/files
            - github.com/perfgate-jl/perfgate/gate/perfchecker
            - github.com/perfgate-jl/perfgate/gate/report
            - github.com/perfgate-jl/perfgate/gate/stats
            - github.com/perfgate-jl/perfgate/gate/worker
        policy:
          list-mode: lax
          files: ["${base-path}/gate/policy/**", "!$test"]
          deny: *ours
          allow:
            - github.com/perfgate-jl/perfgate/gate/report
            - github.com/perfgate-jl/perfgate/gate/stats
        measure:
          list-mode: lax
          files: ["${base-path}/gate/measure/**", "!$test"]
          deny: *ours
          allow:
            - github.com/perfgate-jl/perfgate/gate/files
            - github.com/perfgate-jl/perfgate/gate/policy
            - github.com/perfgate-jl/perfgate/gate/report
            - github.com/perfgate-jl/perfgate/gate/stats
            - github.com/perfgate-jl/perfgate/gate/suite
            - github.com/perfgate-jl/perfgate/gate/worker
        diagnose:
          list-mode: lax
          files: ["${base-path}/gate/diagnose/**", "!$test"]
          deny: *ours
          allow:
            - github.com/perfgate-jl/perfgate/gate/derive
            - github.com/perfgate-jl/perfgate/gate/stats
            - github.com/perfgate-jl/perfgate/gate/diagnose
            - github.com/perfgate-jl/perfgate/gate/files
            - github.com/perfgate-jl/perfgate/gate/report
            - github.com/perfgate-jl/perfgate/gate/suite
            - github.com/perfgate-jl/perfgate/gate/worker
        advisor:
          list-mode: lax
          files: ["${base-path}/gate/advisor/**", "!$test"]
          deny: *ours
          allow:
            - github.com/perfgate-jl/perfgate/gate/gitcmd
            - github.com/perfgate-jl/perfgate/gate/advisor
            - github.com/perfgate-jl/perfgate/gate/files
            - github.com/perfgate-jl/perfgate/gate/report
            - github.com/perfgate-jl/perfgate/gate/worker
        render:
          list-mode: lax
          files: ["${base-path}/render/**", "!$test"]
          deny: *ours
          allow:
            - github.com/perfgate-jl/perfgate/gate/diagnose/saved
            - github.com/perfgate-jl/perfgate/gate/history$
            - github.com/perfgate-jl/perfgate/gate/report
            - github.com/perfgate-jl/perfgate/render
        github:
          list-mode: lax
          files: ["${base-path}/gate/github/**", "!$test"]
          deny: *ours
          allow:
            - github.com/perfgate-jl/perfgate/gate/files
            - github.com/perfgate-jl/perfgate/gate/github
            - github.com/perfgate-jl/perfgate/gate/report
        deliver:
          list-mode: lax
          files: ["${base-path}/gate/deliver/**", "!$test"]
          deny: *ours
          allow:
            - github.com/perfgate-jl/perfgate/gate/diagnose/saved
            - github.com/perfgate-jl/perfgate/gate/files
            - github.com/perfgate-jl/perfgate/gate/github
            - github.com/perfgate-jl/perfgate/gate/history$
            - github.com/perfgate-jl/perfgate/gate/report
            - github.com/perfgate-jl/perfgate/render
        history:
          list-mode: lax
          files: ["${base-path}/gate/history/**", "!$test"]
          deny: *ours
          allow:
            - github.com/perfgate-jl/perfgate/gate/files
            - github.com/perfgate-jl/perfgate/gate/history$
            - github.com/perfgate-jl/perfgate/gate/policy
            - github.com/perfgate-jl/perfgate/gate/report
            - github.com/perfgate-jl/perfgate/gate/version
