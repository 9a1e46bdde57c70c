# Every target sets up what it needs in .venv. To choose a torch build, say so the first time:
#   make lab TORCH="torch --index-url https://download.pytorch.org/whl/cpu"
PYTHON ?= python3
TORCH ?= torch
DEVICE ?= cuda
BIN := $(CURDIR)/.venv/bin
export PATH := $(BIN):$(PATH)

.PHONY: lab test test-install lint export docs gpu

.venv/.lab: settings.ini setup.py pyproject.toml
	test -x .venv/bin/python || $(PYTHON) -m venv .venv
	"$(BIN)/pip" install -q $(TORCH)
	"$(BIN)/pip" install -q -e ".[lab]"
	touch $@

.venv/.dev: .venv/.lab
	"$(BIN)/pip" install -q -e ".[lab,tensorboard,dev]"
	touch $@

# The server's root is the repository, or links from the notebooks to docs/ would lead outside it.
lab: .venv/.lab
	"$(BIN)/jupyter" lab --notebook-dir=. nbs/index.ipynb

# One thread a worker and one notebook a worker: small models gain more from processes than from threads.
test: lint
	OMP_NUM_THREADS=1 "$(BIN)/pytest" -q --nbval-lax --nbval-current-env -n 2 --dist loadfile

test-install: .venv/.dev
	"$(BIN)/pytest" -q tests/install

lint: .venv/.dev
	"$(BIN)/ruff" check .
	"$(BIN)/ruff" format --check .
	"$(BIN)/mypy"

export: .venv/.dev
	"$(BIN)/python" docs/colab.py
	"$(BIN)/nbdev-export"
	"$(BIN)/python" docs/tables.py

# Needs Quarto. If it lives in an environment: make docs QUARTO="micromamba run -n NAME quarto"
docs: .venv/.dev
	"$(BIN)/python" docs/build_site.py $(QUARTO)

# Nine minutes a call; call it again to go on. DEVICE=cpu rehearses it. A borrowed machine may have no network,
# so .venv is set up only if the Python that is there lacks something.
gpu:
	$(PYTHON) -c "import torch, numpy, safetensors, filelock, tqdm" 2>/dev/null || $(MAKE) .venv/.lab
	$(PYTHON) -m abduction_tx reproduce gpu --device $(DEVICE)
