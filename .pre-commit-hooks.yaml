- id: opspec-validate
  name: opspec validate
  description: Check the operators that a commit touches, and the files beside them.
  entry: opspec validate --changed
  language: python
  files: '(?i)(\.(ya?ml|json|ini|toml|c|cc|cpp|cxx|h|hh|hpp|hxx|asc|inc|inl)|readme[^/]*\.md|CMakeLists\.txt)$'
  # One process, so that a file shared by many ops is reported once. opspec uses the cores itself.
  require_serial: true

- id: opspec-diff
  name: opspec diff
  description: Refuse a commit that breaks an operator's callers.
  entry: opspec diff --against HEAD
  language: python
  # pre-commit names no deleted file, so this asks git instead.
  pass_filenames: false
  always_run: true
  stages: [pre-commit, manual]
  minimum_pre_commit_version: "3.2.0"
