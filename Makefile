# Every target sets up its own environment in .venv, from the versions in constraints.txt.
PYTHON ?= python3
BIN := .venv/bin

.PHONY: serve test test-clients lint openapi fields charts

serve: .venv/has-service
	$(BIN)/bayes-evidence serve $(ARGS)

test: .venv/has-tools
	OPENBLAS_NUM_THREADS=1 POLARS_MAX_THREADS=1 $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist worksteal $(ARGS)

# Also needs R, Node, Chromium and Firefox: see CONTRIBUTING.md.
# A file stays on one process, since its tests share servers and an `npm install`.
test-clients: .venv/has-clients
	OPENBLAS_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadfile tests/clients $(ARGS)

lint: .venv/has-tools
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

openapi: .venv/has-service
	$(BIN)/python -m schemas.openapi > openapi.yaml

fields: .venv/has-service
	$(BIN)/python docs/list_fields.py

charts: .venv/has-service
	$(BIN)/python docs/draw_charts.py

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/has-service: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install --quiet --constraint constraints.txt --editable .
	touch $@

.venv/has-tools: .venv/has-service
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@

.venv/has-clients: .venv/has-tools
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[clients]'
	touch $@
