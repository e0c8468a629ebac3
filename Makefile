PYTHON ?= python3
BIN := .venv/bin

.PHONY: lab test lint

lab: .venv/installed
	$(BIN)/mlirnb lab $(LAB_OPTIONS)

# Notebook 9 finds no pretrained model here, whatever is installed. .ci/run runs that part.
test: .venv/installed
	HF_HUB_OFFLINE=1 HF_HUB_CACHE=$(CURDIR)/.venv/no-models $(BIN)/pytest --nbval-lax --nbval-current-env -n 2 --dist loadscope -m "not long"

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/pyright
	$(BIN)/lint-imports --no-cache

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[dev]'
	touch $@
