# Add to .pre-commit-config.yaml, with the URL or path of your copy of opspec.
# `pre-commit autoupdate` then pins `rev`.
repos:
  - repo: https://git.example.com/opspec.git
    rev: main
    hooks:
      - id: opspec-validate
      - id: opspec-diff
