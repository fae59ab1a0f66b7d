PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready
DEMO := runs/demo

.PHONY: demo test lint bench prove-install prove-python310

demo: $(READY)
	@mkdir -p runs
	@echo "Training on the embedded sample; the log is $(DEMO).log"
	@env -u CMTB_DATA $(BIN)/allennlp train experiments/mix_sv.jsonnet -s $(DEMO) --force \
		--include-package cmtb_plugin > $(DEMO).log 2>&1 || { tail -n 20 $(DEMO).log; exit 1; }
	echo "Katten sover i köket. Vi köpte en ny bil i går." | $(BIN)/cmtb parse $(DEMO)
	$(BIN)/cmtb parse $(DEMO) fixtures/sample/sv/dev.conllu --output $(DEMO)/dev.conllu
	$(BIN)/cmtb score fixtures/sample/sv/dev.conllu $(DEMO)/dev.conllu

test: $(READY)
	$(BIN)/pytest

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# These need CMTB_DATA. docs/benchmarks.md describes them.
bench: $(READY)
	$(BIN)/pip install --quiet --editable '.[bench]'
	$(BIN)/python -m benchmarks.speed
	$(BIN)/python -m benchmarks.aligning speed

# The two ways to install outside a checkout, each in a new environment.
prove-install: $(READY)
	$(BIN)/pip wheel --quiet --no-deps --wheel-dir dist .
	.ci/prove-install $(PYTHON) "$$(ls -t $(CURDIR)/dist/*.whl | head -n 1)" setup

prove-python310:
	.ci/prove-install $(or $(PYTHON310),python3.10) git+file://$(CURDIR)

$(READY): setup.cfg cmtb_plugin/workflows/overrides.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable '.[dev]'
	$(BIN)/cmtb setup
	@touch $@
