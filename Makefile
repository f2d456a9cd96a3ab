# Everything runs from a virtual environment in this directory, which the first target to need it makes.
PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed

.PHONY: demo test test-sycl test-conformance test-minilm test-fpga test-litex lint bench soak mutants coverage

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

# piglit's OpenCL tests and pyopencl's, on the model.
test-conformance: $(INSTALLED)
	$(BIN)/pytest --numprocesses auto --maxprocesses 8 -m conformance tests/conformance

# Downloads MiniLM, and compares the GPU's vectors with ONNX Runtime's.
test-minilm: $(INSTALLED)
	$(BIN)/pip install --quiet onnxruntime
	$(BIN)/pytest -s -m minilm tests/examples/test_minilm.py

# Synthesis, and place-and-route of each board in both flows: two or three hours.
test-fpga: $(INSTALLED)
	$(BIN)/pytest -m fpga

# Builds a LiteX SoC and runs it in litex_sim, which needs some of the system's packages.
test-litex: $(INSTALLED)
	@command -v riscv64-unknown-elf-gcc >/dev/null && \
		g++ -E -x c++ -include event2/event.h -include json-c/json.h /dev/null >/dev/null || { \
		echo "LiteX needs more. On Debian: apt install gcc-riscv64-unknown-elf g++ libevent-dev libjson-c-dev" >&2; \
		exit 1; }
	$(BIN)/pip install --quiet --editable '.[litex]'
	$(BIN)/pytest -m litex tests/litex

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-cache --no-logo
	$(BIN)/pyright

# Records the cycle counts that the tests compare with, and rewrites docs/performance.md.
bench: $(INSTALLED)
	$(BIN)/python -m scripts.figures.record

# Long random runs, and the FPU against SoftFloat on ten million vectors an operation.
soak: $(INSTALLED)
	$(BIN)/pytest --numprocesses auto --maxprocesses 8 -m soak

# Plants faults in the RTL, and fails if the tests miss one.
mutants: $(INSTALLED)
	$(BIN)/python -m tests.mutants

coverage: $(INSTALLED)
	$(BIN)/python -m tests.coverage
