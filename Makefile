# Each target sets up what it needs in .venv. Choose another Python with: make test PYTHON=python3.14
PYTHON ?= python3
BIN := .venv/bin
export PATH := $(CURDIR)/$(BIN):$(PATH)

.PHONY: demo test export lint docs experiments benchmarks

demo: .venv/has-demo
	$(BIN)/momlit demo

# The fresh cache folder keeps numba from running a stale kernel of an edited notebook.
test: .venv/has-dev
	cache=$$(mktemp -d) && trap 'rm -rf "$$cache"' EXIT && \
	XDG_CACHE_HOME=$$cache OPENBLAS_NUM_THREADS=1 MPLBACKEND=agg $(BIN)/nbdev_test
	$(BIN)/pytest -n auto --maxprocesses 4 --dist loadfile

# Modules are removed first, since a deleted notebook would leave its module behind.
export: .venv/has-dev
	find momlit -name '*.py' -delete
	$(BIN)/nbdev_export
	$(BIN)/python .ci/readme.py

lint: .venv/has-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

docs: .venv/has-dev
	.ci/docs $(BIN)/python

experiments: .venv/has-dev
	cd nbs/experiments && for page in *.ipynb; do \
		MOMLIT_FULL=1 exec_nb $$page --dest $$page --exc_stop || exit; done
	$(BIN)/nbdev_clean

benchmarks: .venv/has-dev .venv/has-benchmark
	$(BIN)/python benchmarks/run.py $(DATA)

.venv/has-%: settings.ini
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable '.[$*]'
	touch $@
