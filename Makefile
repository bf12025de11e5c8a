PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed
# Folders are listed too: their times change when a C file is added or removed.
KERNELS := $(shell find csrc) $(wildcard framework/kernels/include/*)

.PHONY: demo test test-cluster lint install clean

demo: $(INSTALLED)
	$(BIN)/wordlab train model=skipgram run.neighbours="awful horror spielberg paris three"
	@echo "For the wordlab command in this shell: . $(BIN)/activate"

test: $(INSTALLED)
	$(BIN)/python -m pytest --numprocesses=2 --dist=loadfile

# Starts and stops a private SLURM, PostgreSQL and MLflow server. docs/cluster.md lists what it needs.
test-cluster: $(INSTALLED)
	$(BIN)/python -m pytest tests/cluster/on_slurm.py

# mypy needs the three source folders under their import names, which a tree of links gives it.
lint: $(INSTALLED)
	$(BIN)/ruff format --check .
	$(BIN)/ruff check .
	rm -rf build/typing && mkdir -p build/typing/wordlab
	ln -s "$$PWD"/framework/* "$$PWD"/plugins "$$PWD"/conf build/typing/wordlab/
	MYPYPATH=build/typing $(BIN)/mypy -p wordlab

install: $(INSTALLED)

$(INSTALLED): pyproject.toml setup.py build_kernels.py $(KERNELS)
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --disable-pip-version-check --editable ".[dev]"
	touch $@

# Models and runs in outputs/ stay.
clean:
	rm -rf .venv build dist *.egg-info framework/kernels/*.so
