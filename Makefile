PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready
EXTRAS := .venv/.extras

.PHONY: demo test lint ontology install

demo: $(READY)  ## serve the example reports
	$(BIN)/pathkg demo $(if $(PORT),--port $(PORT))

test: $(EXTRAS)
	$(BIN)/pytest -q --numprocesses auto --maxprocesses 4 --dist loadfile

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

ontology: $(READY)  ## merge the Turtle files into ontology/dpo.owl
	$(BIN)/python -m kg.graph.owl > ontology/dpo.owl

install: $(READY)

$(READY): pyproject.toml
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.[dev]'
	$(BIN)/python -m compileall -q kg service
	touch $@

$(EXTRAS): $(READY)  ## PyTorch is large, so only the tests install it
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --no-compile --editable '.[stanza,transformers]'
	touch $@
