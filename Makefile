# Everything runs from a virtual environment in this directory, which the first target to need it makes.
PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed

.PHONY: demo test test-sycl lint bench soak

$(INSTALLED): pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@

demo: $(INSTALLED)
	$(BIN)/python examples/mandelbrot.py

test: $(INSTALLED)
	$(BIN)/pytest --numprocesses auto --maxprocesses 8 --dist loadfile --durations 15

# Installs DPC++, which is large and under Intel's licence.
test-sycl: $(INSTALLED)
	$(BIN)/pytest -m sycl tests/host/test_sycl.py

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/pyright

# Records the cycle counts that the tests compare with, and rewrites docs/performance.md.
bench: $(INSTALLED)
	$(BIN)/python -m benchmarks.record

# Long random runs, and the FPU against SoftFloat on ten million vectors an operation.
soak: $(INSTALLED)
	$(BIN)/pytest --numprocesses auto --maxprocesses 8 -m soak
