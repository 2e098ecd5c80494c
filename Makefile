PYTHON ?= python3
BIN := .venv/bin
PYTEST := $(BIN)/pytest --numprocesses auto --dist loadfile
CATALOGUES := $(wildcard locale/*/LC_MESSAGES/*.po)

.PHONY: run test test-all test-team install lint messages

run: install
	@exec $(BIN)/opatlas serve $(ARGS)

# The engine, view, API and command tests.
test: .venv/.installed-dev install
	$(PYTEST) -m "not slow" $(addprefix --ignore tests/,browser limits system) $(ARGS)

test-all: .venv/.installed-dev install $(if $(OPATLAS_TORCH_PYTHON),,.venv/.installed-torch)
	OPATLAS_TORCH_PYTHON=$(or $(OPATLAS_TORCH_PYTHON),$(CURDIR)/.venv/torch/bin/python) $(PYTEST) $(ARGS)

# The tests that use a database, on PostgreSQL and Redis servers that they start themselves.
test-team: .venv/.installed-dev install
	OPATLAS_TEST_TEAM=1 $(PYTEST) -m database $(ARGS)

# An editable install leaves the project itself uncompiled, which would slow every command.
# The solver's search is compiled now too, or the first solve would wait for that.
install: .venv/.installed
	@$(BIN)/python -m compileall -q cpp_eval dashboard *_app
	@$(BIN)/python -c "from tiling_app.engine.solver.kernel.loading import compiled_search; compiled_search()"

lint: .venv/.installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

# Collects new text into the translation catalogues. It needs GNU gettext.
messages: install
	$(BIN)/opatlas makemessages --all --no-obsolete --no-wrap --add-location file --ignore tests

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml $(CATALOGUES) | $(BIN)/python
	@echo "Installing into .venv; the first time takes a minute or two."
	$(BIN)/python -m pip install --quiet --editable .
	@touch $@

.venv/.installed-dev: pyproject.toml $(CATALOGUES) | $(BIN)/python
	@echo "Installing into .venv, with the test tools; the first time takes a few minutes."
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	@touch $@ .venv/.installed

# A second interpreter, as a user's own would be: OpAtlas itself never needs torch.
.venv/.installed-torch: | $(BIN)/python
	$(PYTHON) -m venv .venv/torch
	.venv/torch/bin/python -m pip install --quiet torch==2.13.0 numpy ml_dtypes
	@touch $@
