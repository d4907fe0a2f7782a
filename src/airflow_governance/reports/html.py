"""Profiles as one page that needs nothing else: no script, no font and no image from elsewhere."""

from collections.abc import Sequence

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined

from airflow_governance.model.lineage import now
from airflow_governance.model.quality import as_percent
from airflow_governance.model.results import ProfileResult
from airflow_governance.reports.terminal import counted, labels

_GOOD, _FAIR = 0.99, 0.9


def profile_page(results: Sequence[ProfileResult]) -> str:
    return environment().get_template("profile.html").render(results=results, written_at=now())


def environment(*packages: str) -> Environment:
    """It finds the templates of these packages, and then those of the reports."""
    loader = ChoiceLoader([PackageLoader(each) for each in (*packages, "airflow_governance.reports")])
    templates = Environment(
        loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    templates.filters |= {"percent": as_percent, "figure": _figure, "grade": _grade}
    templates.filters |= {"counted": counted, "labels": labels, "grouped": "{:,}".format}
    return templates


def _figure(value: object) -> str:
    """A measure, shortened for reading. A year or an id keeps all of its digits."""
    if isinstance(value, float):
        return f"{value:,.2f}".removesuffix(".00") if 1 <= abs(value) < 1e15 else f"{value:.3g}"
    if isinstance(value, int):
        return f"{value:,}" if abs(value) >= 10_000 else str(value)
    return str(value).replace("T", " ")


def _grade(score: float | None) -> str:
    return "none" if score is None else "good" if score >= _GOOD else "fair" if score >= _FAIR else "poor"
