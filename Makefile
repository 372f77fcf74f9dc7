# Each target sets up what it needs in .venv, from Python 3.11 or later and a package index.
PYTHON ?= python3
BIN = .venv/bin

.PHONY: demo test clean

demo: .venv/.runtime
	$(BIN)/opspec validate specs
	$(BIN)/opspec compile specs -o build
	$(BIN)/opspec run --op ApplyAdamW --soc ascend950

test: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict opspec
	$(BIN)/python -m pytest -q

clean:
	rm -rf .venv build dist

.venv/.runtime: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable .
	$(BIN)/python -m compileall -q opspec
	touch $@

.venv/.dev: .venv/.runtime
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.[dev]'
	touch $@
