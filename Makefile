PYTHON ?= python3
PIP = .venv/bin/python -m pip install --disable-pip-version-check

.PHONY: run test lint

run: .venv/installed
	.venv/bin/python manage.py serve $(ARGS)

test: .venv/installed-dev
	.venv/bin/python -m pytest $(ARGS)

lint: .venv/installed-dev
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy

.venv/installed: requirements.txt
	@$(PYTHON) -c 'import sys; sys.version_info < (3, 11) and sys.exit("Inkling needs Python 3.11 or later: make PYTHON=python3.11 ...")'
	$(PYTHON) -m venv .venv
	@# On Linux the usual torch brings several GB of CUDA, so a machine with no NVIDIA GPU gets the CPU build first.
	nvidia-smi -L >/dev/null 2>&1 || $(PIP) --no-deps --retries 2 -c requirements.txt --index-url https://download.pytorch.org/whl/cpu torch
	$(PIP) -r requirements.txt
	touch $@

.venv/installed-dev: .venv/installed requirements-dev.txt requirements-research.txt
	$(PIP) -r requirements.txt -r requirements-dev.txt
	touch $@
