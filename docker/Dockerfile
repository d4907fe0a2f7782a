# Airflow with this provider, at the versions that the tests ran on. Build it from the project's root.
FROM python:3.11-slim-bookworm AS build
# The driver for MySQL and MariaDB is compiled.
RUN apt-get update && apt-get install --yes --no-install-recommends gcc libc6-dev libmariadb-dev pkg-config
COPY . /project
RUN python -m venv /opt/venv && /opt/venv/bin/pip install --no-cache-dir --constraint /project/constraints.txt \
    "/project[postgres,mysql,s3,pandas]" apache-airflow-providers-celery

FROM python:3.11-slim-bookworm
RUN apt-get update && apt-get install --yes --no-install-recommends libmariadb3 && rm -r /var/lib/apt/lists/*
# A new volume takes the owner of the folder that it covers.
RUN useradd --create-home --uid 50000 airflow \
    && install --directory --owner airflow /opt/airflow /opt/airflow/logs /data /secrets
COPY --from=build /opt/venv /opt/venv
COPY --chown=airflow docker /opt/governance/docker
COPY --chown=airflow dags_examples /opt/governance/dags_examples
ENV PATH=/opt/venv/bin:$PATH AIRFLOW_HOME=/opt/airflow
USER airflow
WORKDIR /opt/airflow
