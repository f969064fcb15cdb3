version: "2"
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - errorlint
    - gocritic
    - intrange
    - misspell
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usetesting
    - wastedassign
  settings:
    gocritic:
      disabled-checks:
        - appendAssign # buffers are reused on purpose
        - argOrder # "is this text the start of that constant" is asked of cut lines
        - ifElseChain
    staticcheck:
      checks: [all, -QF1001, -QF1008] # two rewrites that are matters of taste
    misspell:
      ignore-rules: [initalizing] # as the HIP runtime prints it
  exclusions:
    generated: strict
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
formatters:
  enable:
    - gofmt
