PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed

.PHONY: tables test lint bench

tables: $(INSTALLED)
	$(BIN)/calibrate tune
	$(BIN)/calibrate verify

test: $(INSTALLED)
	$(BIN)/pytest --numprocesses auto --dist loadfile

lint: $(INSTALLED)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

$(INSTALLED): pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	touch $@
