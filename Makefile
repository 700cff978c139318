PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed

.PHONY: tables quick test test-windows lint guides bench catalogue

tables: $(INSTALLED)
	$(BIN)/calibrate tune
	$(BIN)/calibrate check
	$(BIN)/calibrate verify

# The tests start hundreds of processes, which would each compile the tool's source again.
quick test: export PYTHONDONTWRITEBYTECODE =
# Every core already has tests to run, so more threads would only wait.
quick test: export OPENBLAS_NUM_THREADS = 1

quick: lint
	$(BIN)/pytest --numprocesses auto --dist worksteal -m "not slow" --quiet --durations 3

test: $(INSTALLED)
	$(BIN)/pytest --numprocesses auto --dist worksteal

# Under Wine, the tests that depend on the system.
test-windows:
	.ci/wine python -m pytest -p no:cacheprovider tests/windows tests/cli/test_streams.py \
		tests/games/test_process.py \
		tests/release/test_projects.py::test_every_export_is_current_and_is_written_again_as_it_was

lint: $(INSTALLED)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	@# Each of these is a project of its own, whose modules import one another by bare name.
	for project in templates/* examples/match3 examples/flood examples/flappy examples/minigrid; do \
		$(BIN)/mypy $$project/*.py || exit 1; done
	$(BIN)/lint-imports

guides: $(INSTALLED)
	.ci/run-guides docs/*.md

bench: $(INSTALLED)
	$(BIN)/python -m benchmarks.speed
	$(BIN)/python -m benchmarks.pipeline $(if $(BESIDE),--beside $(BESIDE))
	$(BIN)/python -m benchmarks.rivals
	$(BIN)/python -m benchmarks.levers
	$(BIN)/python -m benchmarks.players
	$(BIN)/python -m benchmarks.realtime
	$(BIN)/python -m benchmarks.bot_speed
	@# Last, since it fails past its limits.
	$(BIN)/python -m benchmarks.telemetry csv ga4

catalogue: $(INSTALLED)
	$(BIN)/python -m recipes.catalogue > recipes/catalogue.txt

$(INSTALLED): pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	@# It asks for pygame, which would overwrite the files of pygame-ce.
	$(BIN)/python -m pip install --quiet --no-deps flappy-bird-gymnasium==0.4.0
	touch $@
