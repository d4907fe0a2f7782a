"""The pages and the REST API, inside Airflow's API server."""
