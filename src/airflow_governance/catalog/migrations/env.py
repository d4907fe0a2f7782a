"""Alembic runs this file, inside the transaction that `Catalog.migrate` opened."""

from alembic import context

from airflow_governance.catalog.tables import VERSION_TABLE

context.configure(connection=context.config.attributes["connection"], version_table=VERSION_TABLE)
context.run_migrations()
