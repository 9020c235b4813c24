# Every target sets up what it needs inside this folder. Only Python 3.11 or later and make are required.
PYTHON ?= python3
UV := .tools/bin/uv
RUN := $(UV) run --locked

.PHONY: serve test check openapi benchmark

serve: $(UV)
	$(RUN) --no-dev samplewise serve $(ARGS)

test: $(UV)
	$(RUN) pytest $(ARGS)

check: $(UV)
	$(RUN) ruff check .
	$(RUN) ruff format --check .
	$(RUN) mypy
	$(RUN) lint-imports
	$(RUN) python scripts/write_openapi.py --check

openapi: $(UV)
	$(RUN) python scripts/write_openapi.py

benchmark: $(UV)
	$(RUN) --group bench python -m benchmarks $(ARGS)

$(UV):
	$(PYTHON) -m venv .tools
	.tools/bin/pip install --quiet "uv>=0.14,<0.15"
