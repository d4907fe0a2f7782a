"""The REST API. The pages make their changes through it too."""

from fastapi import APIRouter

from airflow_governance.web.api import catalog, contracts, datasets, decisions, lineage

PREFIX = "/api/v1"

router = APIRouter(prefix=PREFIX)
for area in (catalog, datasets, decisions, lineage, contracts):
    router.include_router(area.router, tags=[area.__name__.rpartition(".")[2]])
