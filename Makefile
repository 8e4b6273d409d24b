PYTHON ?= python3
BIN := .venv/bin
# A file's tests stay in one process, so that they share its fixtures. tests/slow.py orders the files.
PARALLEL ?= --numprocesses auto --maxprocesses 4 --dist loadfile --no-loadscope-reorder

.PHONY: demo example test quick serve lint pins

demo: .venv/.installed-demo
	$(BIN)/python manage.py hindsight_demo

example: .venv/.installed-demo
	exec $(BIN)/python -m docs.example $(PORT)

test: .venv/.installed-dev
	$(BIN)/python -m pytest $(PARALLEL) $(ARGS)

# For work in progress: leaves out the tests that start processes or take a second.
quick: .venv/.installed-dev
	$(BIN)/python -m pytest $(PARALLEL) -m "not slow" $(ARGS)

serve: .venv/.installed-serve
	exec $(BIN)/python manage.py hindsight_serve $(if $(PORT),--port $(PORT)) $(ARGS)

lint: .venv/.installed-dev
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

# Each target installs the dependencies and the extras that it runs, at the versions in requirements.txt.
EXTRAS_demo := server embedded
EXTRAS_serve := server embedded files
EXTRAS_dev := server embedded files dev
LIST_DEPENDENCIES := import sys, tomllib; project = tomllib.load(open("pyproject.toml", "rb"))["project"]; \
  extras = [name for extra in sys.argv[1:] for name in project["optional-dependencies"][extra]]; \
  print(*project["dependencies"], *(name for name in extras if not name.startswith(project["name"])), sep="\n")

.venv/.installed-%: requirements.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed: try make PYTHON=python3.11")'
	@echo "Installing into .venv, with the extras: $(EXTRAS_$*)"
	@test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	@$(BIN)/python -c '$(LIST_DEPENDENCIES)' $(EXTRAS_$*) > $@.txt
	@$(BIN)/python -m pip install --quiet --disable-pip-version-check -c requirements.txt -r $@.txt
	@mv $@.txt $@
