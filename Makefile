PYTHON ?= python3
BIN := .venv/bin
# uv installs no bytecode. If Python may not write any either, every command compiles its libraries anew.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test lint types layers reference pictures constraints build/typecheck

demo: .venv/installed
	$(BIN)/moneytrail demo --workspace moneytrail-demo

test: .venv/installed
	$(BIN)/pytest --numprocesses 2 --dist loadgroup --no-loadscope-reorder

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .

types: build/typecheck
	$(BIN)/mypy

layers: build/typecheck
	cd build/typecheck && $(CURDIR)/$(BIN)/lint-imports --no-cache $(CURDIR)/pyproject.toml

# mypy and import-linter cannot follow the editable install's mapping of three folders to one package, so they read a
# tree of links.
build/typecheck: .venv/installed
	@mkdir -p $@/moneytrail
	@find $@/moneytrail -maxdepth 1 -type l ! -exec test -e {} \; -delete
	@ln -sfn $(CURDIR)/toolkit/* $(CURDIR)/loaders $(CURDIR)/cypher $@/moneytrail/

reference: .venv/installed
	$(BIN)/python docs/reference.py

pictures: .venv/installed
	$(BIN)/python docs/draw_typologies.py
	$(BIN)/python docs/walk_tutorial.py

constraints:
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --extra dev --no-header --no-annotate \
		pyproject.toml --output-file constraints.txt

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet uv
	$(BIN)/uv pip install --quiet --python $(BIN)/python --constraints constraints.txt --editable ".[dev]"
	@touch $@
