"""The command line, as `governance` and as `airflow governance`."""
