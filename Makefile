PYTHON ?= python3
# Flags for `cmtb setup`, such as --gpu.
SETUP ?=
BIN := .venv/bin
READY := .venv/.ready
DEMO := runs/demo
DEV := fixtures/sample/sv/dev.conllu
# Progress bars go to the demo's log, whose end is shown if a step fails.
LOGGED := 2>> $(DEMO).log || { tail -n 20 $(DEMO).log; exit 1; }

.PHONY: demo test lint base bench prove-install prove-light prove-python310

demo: $(READY)
	@mkdir -p runs && : > $(DEMO).log
	@echo "Training on the embedded sample; the log is $(DEMO).log"
	@env -u CMTB_DATA $(BIN)/allennlp train experiments/mix_sv.jsonnet -s $(DEMO) --force \
		--include-package cmtb_plugin >> $(DEMO).log $(LOGGED)
	@echo; echo "The trees of two Swedish sentences:"; echo
	@echo "Katten sover i köket. Vi köpte en ny bil i går." | $(BIN)/cmtb parse $(DEMO) $(LOGGED)
	@echo "The scores on the words of $(DEV), with the parser's own tags:"; echo
	@$(BIN)/cmtb parse $(DEMO) $(DEV) --retag --output $(DEMO).conllu --replace $(LOGGED)
	@$(BIN)/cmtb score $(DEV) $(DEMO).conllu $(LOGGED)

# Each core has its own process, so more threads would only wait for each other.
test: $(READY)
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist worksteal

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports
	$(BIN)/mypy

# The shipped base, from the treebanks in CMTB_TREEBANKS. docs/development.md describes it.
base: $(READY)
	CMTB_KEEP_STATES=1 $(BIN)/allennlp train experiments/base_xx.jsonnet -s runs/base \
		--include-package cmtb_plugin
	$(BIN)/python -m cmtb_plugin.parser.packed_base runs/base cmtb_plugin/pretrained/multilingual.base

# These need CMTB_DATA. docs/benchmarks.md describes them.
bench: $(READY)
	$(BIN)/pip install --quiet --editable '.[bench]'
	$(BIN)/python -m benchmarks.speed
	$(BIN)/python -m benchmarks.aligning speed

# The two ways to install outside a checkout, each in a new environment.
prove-install: $(READY)
	$(BIN)/pip wheel --quiet --no-deps --wheel-dir dist .
	.ci/prove-install $(PYTHON) "$$(ls -t $(CURDIR)/dist/*.whl | head -n 1)" $(SETUP)

# The install for those who only parse. MODEL is an archive or an exported file.
MODEL ?= fixtures/formats/parser-1-encoder.cmtb
prove-light: $(READY)
	PATH="$(abspath $(BIN)):$$PATH" .ci/prove-light $(PYTHON) "$(MODEL)"

prove-python310:
	.ci/prove-install $(or $(PYTHON310),python3.10) git+file://$(CURDIR) $(SETUP)

$(READY): setup.cfg cmtb_plugin/installing/overrides.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable '.[dev]'
	$(BIN)/cmtb setup $(SETUP)
	@touch $@
