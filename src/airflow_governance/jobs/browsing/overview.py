"""The state of the whole catalog."""

from dataclasses import asdict
from typing import Any

from airflow_governance.catalog.browsing import counts, trail
from airflow_governance.catalog.browsing.hits import dataset_hits
from airflow_governance.catalog.browsing.sight import Sight
from airflow_governance.jobs.browsing.viewer import Viewer
from airflow_governance.model.errors import quotes_no_data
from airflow_governance.model.lineage import now
from airflow_governance.model.quality import Outcome
from airflow_governance.model.tags import Label
from airflow_governance.policy.vocabulary import SENSITIVE

_SHOWN = 8


@quotes_no_data
def overview(viewer: Viewer) -> dict[str, Any]:
    with viewer.looking() as sight:
        tested = sorted(trail.latest_of_contracts(sight).values(), key=lambda row: -row.id)
        failing = [row._asdict() for row in tested if row.status != Outcome.PASSED]
        contracts = {"tested": len(tested), "failing": len(failing), "latest_failing": failing[:_SHOWN]}
        return sight.remembered(("overview", now().date()), lambda: _figures(sight)) | {"contracts": contracts}


def _figures(sight: Sight) -> dict[str, Any]:
    usages, vocabulary, totals = counts.Usages(sight), sight.vocabulary, counts.totals(sight)

    def commonest(labels: dict[str, Label]) -> list[dict[str, Any]]:
        used = [{"name": name, **asdict(usages.of(label))} for name, label in labels.items()]
        return sorted((each for each in used if each["columns"]), key=lambda each: -each["columns"])[:_SHOWN]

    return {
        **totals,
        "waiting": totals["waiting"] if sight.sees_all else None,
        "sensitive": asdict(usages.of(Label(SENSITIVE))),
        "classifications": commonest({name: Label(name) for name in vocabulary.classifications if name != SENSITIVE}),
        "data_classes": commonest({name: Label(data_class=name) for name in vocabulary.data_classes}),
        "quality": list(counts.quality_by_day(sight)),
        "lowest_scores": dataset_hits(sight, counts.lowest_scores(sight, _SHOWN)),
    }
