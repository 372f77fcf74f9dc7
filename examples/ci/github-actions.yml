# Copy to .github/workflows/opspec.yml, and put the URL of your copy of opspec in OPSPEC.
name: opspec
on: [push, pull_request]

permissions:
  contents: read

env:
  OPSPEC: git+https://git.example.com/opspec.git

jobs:
  opspec:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          # A pull request is checked out as a merge, so HEAD~1 is the branch that it goes into.
          fetch-depth: 2
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: pip install "$OPSPEC"
      - name: Check the operators
        run: opspec validate --output-format github
      - name: Check for breaking changes
        if: ${{ !cancelled() && github.event_name == 'pull_request' }}
        run: |
          opspec diff --against HEAD~1 --output-format markdown >> "$GITHUB_STEP_SUMMARY" || true
          opspec diff --against HEAD~1 --output-format github
