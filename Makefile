PYTHON ?= python3
BIN := .venv/bin

.PHONY: run demo test pytest lint notes setup

run: setup  ## Start the daemon in the foreground; ARGS="--project PATH" passes flags
	$(BIN)/observerd run $(ARGS)

demo: setup  ## Show the whole loop on a throw-away project
	$(BIN)/python -m tools.demo

test: setup  ## Every check that CI runs, side by side
	$(MAKE) -j2 pytest lint notes

pytest: setup
	$(BIN)/pytest -q --dist worksteal -n $$(($$(getconf _NPROCESSORS_ONLN) + 1))  # one more than the cores, since many tests wait

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

notes: setup  ## Audit this project's own AGENTS.md, away from your store and your agents' folders
	home=$$(mktemp -d) && trap 'rm -rf "$$home"' EXIT && \
	env -i PATH="$$PATH" HOME="$$home" $(BIN)/observerd audit --note AGENTS.md --backend none

setup: .venv/installed

.venv/installed: pyproject.toml requirements-dev.txt
	$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "observerd needs Python 3.11 or newer: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --no-compile --requirement requirements-dev.txt --editable .
	-$(BIN)/python -m compileall -qq -j0 .venv/lib observerd adjudicator signals store  # pip would use one core
	touch $@
