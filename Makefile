PYTHON ?= python3
EXTRAS ?= dev
BIN := .venv/bin
INSTALLED := .venv/installed-$(EXTRAS)
# The TypeScript twin is set up only where the lesson has it and Node is installed.
TWIN := $(if $(and $(wildcard ts/package.json),$(shell command -v npm)),ts/node_modules/.package-lock.json)

.PHONY: help setup brief test test-course test-live test-local lint bench tags

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  make %-12s %s\n", $$1, $$2 }' Makefile

brief: setup ## Print a brief. Pass options as ARGS="--engine orch"
	@$(BIN)/dayflow brief $(ARGS)

setup: $(INSTALLED) ## Install into .venv, and build the lesson tags
	@$(BIN)/dayflow lesson tags --quiet >&2

tags: $(INSTALLED) ## Build or refresh the lesson tags
	@$(BIN)/dayflow lesson tags

test: setup $(TWIN) ## Run the tests: no key, and no network beyond this machine
	$(BIN)/python -m pytest -q -rfEs -n auto --maxprocesses 4 --dist worksteal

test-course: setup $(TWIN) ## Check every tag, exercise and listing. Needs EXTRAS=dev,chart,arena
	$(BIN)/python -m pytest -q -m course -n auto --maxprocesses 4 --dist worksteal

test-live: setup ## Check the engines on the real API. Needs a key, and spends a few cents
	$(BIN)/python -m pytest -q -m live tests/test_live.py

test-local: setup ## Score a model on your own machine. Name it as ARGS="--local-url URL --model NAME"
	$(BIN)/dayflow eval --local --engine auto --set fixtures/local/report.json --min-recall 0.9 $(ARGS)

lint: setup $(TWIN) ## Run ruff, mypy, import-linter, eslint and tsc. Needs EXTRAS=dev,chart,arena
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(if $(TWIN),cd ts && npm run --silent lint && npm run --silent typecheck)

bench: setup ## Measure speed and memory against their targets
	@$(BIN)/python -m bench

$(INSTALLED): pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Dayflow needs Python 3.11 or later. Name one, as in: make brief PYTHON=python3.12")'
	@echo "Installing into .venv. This happens once, and takes a minute or two." >&2
	@$(PYTHON) -m venv .venv
	@$(BIN)/python -m pip install --quiet --disable-pip-version-check -c constraints.txt -e ".[$(EXTRAS)]" >&2
	@echo "Installed. For the dayflow command itself, run: source .venv/bin/activate" >&2
	@touch $@

ts/node_modules/.package-lock.json: ts/package-lock.json
	cd ts && npm ci --no-audit --no-fund
