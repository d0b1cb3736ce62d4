PYTHON ?= python3
BIN := .venv/bin
FOLDERS := cli dashboards inference stream training
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt

.PHONY: demo install dev test lint stack constraints

demo: install
	@$(BIN)/brandpulse demo

install: .venv/.installed

dev: .venv/.installed-dev

test: lint
	$(BIN)/pytest

lint: dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy -p brandpulse -p benchmarks

stack: install
	@$(BIN)/python -m tests.stack

constraints:
	$(BIN)/python -m pip freeze --exclude-editable > constraints.txt

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "brandpulse needs Python 3.11 or later: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml constraints.txt | $(BIN)/python
	@echo "Installing brandpulse into .venv" >&2
	@$(INSTALL) --editable .
	@touch $@

# mypy and editors cannot follow setuptools' package-dir mapping, so they get a folder of links.
.venv/.installed-dev: .venv/.installed
	@echo "Installing the test and training tools, with torch (several GB on Linux)" >&2
	@$(INSTALL) --editable '.[dev,train]'
	@mkdir -p .venv/links/brandpulse
	@for folder in $(FOLDERS); do ln -sfn ../../../$$folder .venv/links/brandpulse/$$folder; done
	@touch $@
