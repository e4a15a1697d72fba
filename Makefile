# Needs only Python 3.11 or later: each target creates .venv as far as it needs it.

ifeq ($(OS),Windows_NT)
PYTHON ?= python
BIN := .venv/Scripts
else
PYTHON ?= python3
BIN := .venv/bin
endif

.PHONY: play stories test test-install test-web proof proof-classic transcripts counts keep-demos lint lint-web bench fuzz clean

play: .venv/has-dgz
	@$(BIN)/dgz demo

stories: .venv/has-dgz
	$(BIN)/dgz demo knaves2 -o build/knaves2.z8
	$(BIN)/dgz demo knaves2-pocket -o build/knaves2-pocket.z8
	$(BIN)/dgz demo lying -o build/lying.z8

test: .venv/has-dev
	$(BIN)/python -m pytest -n auto --dist worksteal $(ARGS)

# Needs a package index, as pip does.
test-install: .venv/has-dev
	$(BIN)/python -m pytest -n 2 tests/project/install.py

# Needs Node and Chromium. It leaves screenshots in build/screenshots.
test-web: .venv/has-dev node_modules/.package-lock.json
	$(BIN)/python -m pytest -n 2 --dist loadfile tests/web $(ARGS)

# Every seed for 20 to 27 people in the pocket edition of knaves2, on Frotz: the graded puzzles, and the classic ones.
proof: .venv/has-dev
	$(BIN)/python -m tests.stories.knaves2.proof $(ARGS)

proof-classic: .venv/has-dev
	$(BIN)/python -m tests.stories.knaves2.proof --kinds classic $(ARGS)

# Records what the project's own stories now say to the scripts in tests/project/scripts.
transcripts: .venv/has-dgz
	$(BIN)/python -m tests.project.own_stories

# Plays those scripts, and stores the counts that the stories are tuned on.
counts: .venv/has-dgz
	$(BIN)/python -m tests.project.counts

# Run for each release, after `counts`: keeps the demos' builds in stories/released, so that their saves outlive an upgrade.
keep-demos: .venv/has-dgz
	$(BIN)/python -m tests.project.keep_demos

lint: .venv/has-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache --no-logo

lint-web: node_modules/.package-lock.json
	npm run --silent lint

bench: .venv/has-dev
	$(BIN)/python -m tests.benchmarks $(ARGS)

fuzz: .venv/has-dev
	$(BIN)/python -m tests.fuzz $(ARGS)

clean:
	$(PYTHON) -c "import shutil; [shutil.rmtree(name, True) for name in ('build', 'dist', '.venv', 'node_modules')]"

node_modules/.package-lock.json: package-lock.json
	npm ci --no-audit --no-fund --loglevel error

.venv/pyvenv.cfg:
	@$(PYTHON) -c "import sys; sys.exit(sys.version_info < (3, 11) and 'dgz needs Python 3.11 or later: try make PYTHON=python3.11')"
	$(PYTHON) -m venv .venv

# An editable install gets no byte code from pip, and Python may have been told to write none.
BYTE_COMPILE := $(BIN)/python -m compileall -q compiler runtime

.venv/has-dgz: pyproject.toml | .venv/pyvenv.cfg
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable .
	@$(BYTE_COMPILE)
	@echo installed > $@

.venv/has-dev: pyproject.toml | .venv/pyvenv.cfg
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable ".[dev]"
	@$(BYTE_COMPILE)
	@echo installed > $@
	@echo installed > .venv/has-dgz
