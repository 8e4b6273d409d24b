PYTHON ?= python3
BIN := .venv/bin
# A file's tests stay in one process, so that they share its fixtures.
PARALLEL ?= --numprocesses auto --maxprocesses 4 --dist loadfile

.PHONY: demo test quick serve lint pins

demo: .venv/.installed
	$(BIN)/python manage.py hindsight_demo

test: .venv/.installed
	$(BIN)/python -m pytest $(PARALLEL) $(ARGS)

# For work in progress: leaves out the tests that start processes or take seconds.
quick: .venv/.installed
	$(BIN)/python -m pytest $(PARALLEL) -m "not slow" $(ARGS)

serve: .venv/.installed
	exec $(BIN)/python manage.py hindsight_serve $(if $(PORT),--port $(PORT)) $(ARGS)

lint: .venv/.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python manage.py makemigrations --check --dry-run

# Rewrite requirements.txt with the newest versions that pyproject.toml allows.
pins:
	$(PYTHON) -m venv --clear build/pins
	build/pins/bin/pip install --quiet '.[dev,embedded,files]'
	{ echo '# The tested versions. `make pins` rewrites this file from the ranges in pyproject.toml.'; \
	  build/pins/bin/pip freeze --exclude django-hindsight; } > requirements.txt
	rm -r build/pins

.venv/.installed: requirements.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed: try make PYTHON=python3.11")'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check -r requirements.txt
	touch $@
