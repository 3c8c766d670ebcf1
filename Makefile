PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/uv pip install --quiet --compile-bytecode --python .venv --constraint requirements.lock
SOURCE := $(wildcard contracts/fleetmem_* libs/*/fleetmem* services/*/fleetmem_*) $(wildcard bench tools)
PYTEST := $(BIN)/pytest -q --numprocesses 3 --dist loadgroup
# These start many processes or load models, and would take `make test` past five minutes.
SLOW := $(addprefix tests/,audit docs repair up adapters extraction recall/test_quality.py \
	store/test_interleavings.py publishing/test_publishers.py teamwork/test_webhooks.py unit/text/test_local_model.py \
	policy/test_walks.py e2e/test_durability.py gateway/test_shares.py gateway/test_telemetry.py)
# Enough to use every service and its permissions. `ON_CLUSTER=tests` runs all that use the shared fleet.
ON_CLUSTER := $(addprefix tests/,cluster e2e extraction publishing teamwork)
# The tests start hundreds of processes, each of which would compile the source again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run test test-slow test-compat bench bench-quick test-install test-interop test-console test-cluster test-image chaos simulate check format generate lock install

run: .venv/base
	$(BIN)/fleetmem up $(ARGS)

test: .venv/dev
	$(PYTEST) $(addprefix --ignore=,$(SLOW)) $(ARGS)

test-slow: .venv/dev
	$(PYTEST) $(SLOW) $(ARGS)

test-compat: .venv/dev
	$(BIN)/pytest -q tests/compat $(ARGS)

test-install: .venv/dev
	$(BIN)/pytest -q tests/install $(ARGS)

test-interop: .venv/dev .venv/frameworks/installed
	$(BIN)/pytest -q tests/interop $(ARGS)

test-console: .venv/dev
	$(BIN)/pytest -q tests/browser $(ARGS)

test-cluster: .venv/dev
	$(BIN)/pytest -q --cluster $(ON_CLUSTER) $(ARGS)

test-image: .venv/dev
	$(BIN)/pytest -q tests/image $(ARGS)

bench: .venv/dev .venv/mem0/installed
	$(BIN)/python -m bench --mem0 .venv/mem0/bin/python $(ARGS)

bench-quick: .venv/dev
	$(BIN)/python -m bench --quick $(ARGS)

chaos: .venv/dev
	$(BIN)/python -m tests.chaos $(ARGS)

simulate: .venv/dev
	PYTHONHASHSEED=0 $(BIN)/python -m tests.chaos.simulation $(ARGS)

check: .venv/dev
	$(BIN)/ruff format --check .
	$(BIN)/ruff check .
	$(BIN)/mypy $(SOURCE)
	$(BIN)/lint-imports
	$(BIN)/python -m tools.generate --check

generate: .venv/dev
	$(BIN)/python -m tools.generate

format: .venv/dev
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .

lock: $(BIN)/uv
	$(BIN)/uv pip compile pyproject.toml --all-extras --group dev --group frameworks --universal --python-version 3.11 \
		--no-header --no-annotate --quiet --output-file requirements.lock

install: .venv/dev

$(BIN)/uv:
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check --constraint requirements.lock uv

.venv/base: pyproject.toml requirements.lock | $(BIN)/uv
	$(INSTALL) --editable .
	@touch $@

.venv/dev: pyproject.toml requirements.lock | $(BIN)/uv
	$(INSTALL) --editable . --all-extras --requirement pyproject.toml --group dev
	@touch $@

# What the examples of agent frameworks import. Too large for the environment that `make test` installs.
.venv/frameworks/installed: pyproject.toml requirements.lock | $(BIN)/uv
	$(BIN)/uv venv --quiet --allow-existing --python $(BIN)/python .venv/frameworks
	$(BIN)/uv pip install --quiet --python .venv/frameworks --constraint requirements.lock --group frameworks
	@touch $@

# Apart from the project's own environment, whose lock file it has no part in.
.venv/mem0/installed: | $(BIN)/uv
	$(BIN)/uv venv --quiet --allow-existing --python $(BIN)/python .venv/mem0
	$(BIN)/uv pip install --quiet --python .venv/mem0 mem0ai==2.2.1 fastembed==0.10.0 spacy
	@touch $@
