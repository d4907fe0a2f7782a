PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/uv pip install --quiet --compile-bytecode
# In order of name, the long runs in Airflow come first.
PYTEST := $(BIN)/pytest --numprocesses logical --maxprocesses 4 --dist loadfile --no-loadscope-reorder
PRODUCT := .venv/.product
INSTALLED := .venv/.installed

.PHONY: demo ui test quick spark oldest lint format bench docs constraints dbt mysql

demo: $(PRODUCT)  ## Mask made-up patients, or FILE=..., in a real Airflow
	@$(BIN)/python dags_examples/demo/run.py .demo $(if $(FILE),"$(FILE)")

ui: $(PRODUCT)  ## Start Airflow with a made-up shop in its catalog, on PORT (8080)
	@$(BIN)/python dags_examples/demo/ui.py .demo-ui $(or $(PORT),8080)

test: $(INSTALLED)  ## All tests
	$(PYTEST) $(PYTEST_FLAGS)

quick: $(INSTALLED)  ## The tests that start no Airflow
	$(PYTEST) -m "not slow" $(PYTEST_FLAGS)

spark: $(INSTALLED)  ## The tests of the other engines, on Spark
	$(BIN)/pytest --on-spark $(PYTEST_FLAGS)

oldest: $(PRODUCT)  ## The tests on the oldest Airflow that we claim, with the libraries of its day
	$(PYTHON) -m venv --clear .venv/oldest
	$(INSTALL) --python .venv/oldest/bin/python --exclude-newer 2026-04-20 apache-airflow==3.2.0 \
		$(addprefix apache-airflow-providers-,'amazon[s3fs]' celery mysql postgres sqlite)
	$(INSTALL) --python .venv/oldest/bin/python apache-airflow==3.2.0 --editable ".[dev,mysql]" \
		apache-airflow-providers-common-sql==1.36.0 apache-airflow-providers-openlineage==2.17.0
	$(PYTEST:$(BIN)/%=.venv/oldest/bin/%) $(PYTEST_FLAGS)

lint: $(INSTALLED)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

format: $(INSTALLED)
	$(BIN)/ruff check --fix
	$(BIN)/ruff format

bench: $(INSTALLED)  ## Time each job beside its peers, and what capture adds to a task
	$(BIN)/python -m benchmarks.mask $(or $(ROWS),3000000)
	$(BIN)/python -m benchmarks.mask_postgres
	$(BIN)/python -m benchmarks.contract
	$(BIN)/python -m benchmarks.small
	$(BIN)/python -m benchmarks.shapes
	$(BIN)/python -m benchmarks.capture
	$(BIN)/python -m benchmarks.parsing
	$(BIN)/python -m benchmarks.catalog
	$(BIN)/python -m benchmarks.catalog postgres
	$(BIN)/python -m benchmarks.pages
	$(BIN)/python -m benchmarks.pages postgres
	$(BIN)/python -m benchmarks.profile
	$(BIN)/python -m benchmarks.detect $(wildcard ../shared/data/columns)

docs: $(INSTALLED)  ## Write docs/reference.md from the declarations
	$(BIN)/python docs/generate_reference.py

constraints: $(INSTALLED)  ## Pin the newest releases
	$(BIN)/uv pip compile --quiet --upgrade --universal --python-version 3.11 --no-header --no-annotate \
		--extra dev --extra mysql --output-file constraints.txt pyproject.toml

dbt: $(PRODUCT)  ## dbt, for the tests that run it. It can't share an environment with Airflow
	$(PYTHON) -m venv .venv/dbt
	$(INSTALL) --python .venv/dbt/bin/python dbt-core==1.11.17 dbt-postgres==1.11.0

mysql: $(PRODUCT)  ## The driver for the tests on MariaDB. It is compiled against libmariadb-dev
	$(INSTALL) --python $(BIN)/python --constraint constraints.txt --editable ".[mysql]"

$(INSTALLED): $(PRODUCT)
	$(INSTALL) --python $(BIN)/python --constraint constraints.txt --editable ".[dev]"
	touch $@

$(PRODUCT): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt uv
	$(INSTALL) --python $(BIN)/python --constraint constraints.txt --editable .
	touch $@
