# Copy to .github/workflows/opspec-scan.yml, and put the URL of your copy of opspec in OPSPEC.
name: opspec code scanning
on: [push, pull_request]

permissions:
  contents: read
  security-events: write

env:
  OPSPEC: git+https://git.example.com/opspec.git

jobs:
  scan:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: pip install "$OPSPEC"
      # Status 1 means findings, which the upload is for. Code scanning tracks old ones itself.
      - run: opspec validate --no-baseline --output-format sarif > opspec.sarif || test $? = 1
      - uses: github/codeql-action/upload-sarif@v3
        with:
          sarif_file: opspec.sarif
