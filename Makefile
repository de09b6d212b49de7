PYTHON ?= python3
BIN := .venv/bin
HARDWARE ?= zero-a10g

.PHONY: run space test lint setup

run: setup
	$(BIN)/roadscribe doctor
	$(BIN)/roadscribe serve

test: setup lint
	$(BIN)/roadscribe doctor
	command -v chromium chromium-browser google-chrome >/dev/null || $(BIN)/playwright install chromium
	$(BIN)/pytest

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Uploads the last commit, without the symlinks that only the linters need.
space: setup
	$(if $(SPACE),,$(error Name the Space: make space SPACE=you/roadscribe))
	rm -rf build/space && mkdir -p build/space
	git archive HEAD README.md app.py packages.txt requirements.txt assets core docs ui 'roadscribe/*.py' | tar -x -C build/space
	$(BIN)/hf repos create $(SPACE) --type space --sdk gradio --flavor $(HARDWARE) --exist-ok
	$(BIN)/hf upload $(SPACE) build/space . --type space --delete 'assets/*' --delete 'core/*' --delete 'ui/*'

setup: .venv/installed

.venv/installed: requirements.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Roadscribe needs Python 3.11 or later: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --editable '.[dev]'
	touch $@
