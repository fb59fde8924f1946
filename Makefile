# Needs a C++20 compiler and Python 3.11 or later. Everything else goes into .venv and build/.
PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
export PATH := $(BIN):$(PATH)
export CMAKE_BUILD_PARALLEL_LEVEL ?= $(shell getconf _NPROCESSORS_ONLN)

BUILD_REQUIRES := import tomllib; print(*tomllib.load(open("pyproject.toml", "rb"))["build-system"]["requires"], sep="\n")
INSTALL := "$(BIN)/python" -m pip install --quiet
BUILD := $(INSTALL) --no-build-isolation --config-settings build-dir=build/python

.PHONY: demo test stubs install clean

demo: install
	@echo "These birds and detections are generated: see examples/birds."
	cd examples/birds && "$(BIN)/detmetrics" evaluate truth.json detections.json \
		--iou 0.35 --score best --conditions plots.csv --by size,lighting

install: .venv/build-tools
	@echo "Building. The first time takes a few minutes."
	$(BUILD) --config-settings cmake.define.DETMETRICS_TESTS=OFF .

test: .venv/test-tools
	@echo "Building. The first time takes a few minutes."
	$(BUILD) --config-settings cmake.define.DETMETRICS_TESTS=ON ".[all]"
	"$(BIN)/ctest" --test-dir build/python --output-on-failure
	"$(BIN)/pytest" --quiet --numprocesses auto

stubs: install
	"$(BIN)/python" tests/keywords.py > python/detmetrics/keywords.py

.venv/build-tools: pyproject.toml
	$(PYTHON) -m venv .venv
	"$(BIN)/python" -c '$(BUILD_REQUIRES)' > $@.txt
	$(INSTALL) "pip>=25.1" cmake ninja --requirement $@.txt
	touch $@

.venv/test-tools: .venv/build-tools
	$(INSTALL) --group test
	touch $@

clean:
	rm -rf build dist .venv
