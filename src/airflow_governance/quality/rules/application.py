"""A rule that is ready to run on one dataset, and the rows that it counts there."""

from collections.abc import Callable
from dataclasses import dataclass

from airflow_governance.model.quality import Outcome
from airflow_governance.model.results import RuleOutcome
from airflow_governance.quality.checks import Check, run_checks
from airflow_governance.quality.engine import Engine
from airflow_governance.quality.rules.compiler import Compiled


@dataclass(frozen=True)
class Application:
    name: str
    outline: str
    columns: tuple[str, ...]
    """Those whose cells it judges."""
    compiled: Compiled

    def run(self, engine: Engine, fallback: Callable[[], Engine]) -> tuple[RuleOutcome, Engine]:
        """The outcome, and the engine that gave it."""
        checks = [Check(name, None, self.outline, each) for name, each in vars(self.compiled).items() if each]
        results = run_checks(checks, engine, fallback)
        if broken := next((each for each in results if each.status is Outcome.ERROR), None):
            # A database can refuse arithmetic that overflows, and SQLite an expression that is deeply nested.
            if engine.falls_back:
                return self.run(fallback(), fallback)
            return RuleOutcome(self.name, self.outline, self.columns, problem=broken.problem), engine
        counts = {each.name: int(each.value or 0) for each in results}
        hint = " ".join(sorted(self.compiled.not_met.hints)) if counts["not_met"] else ""
        figures = (engine.rows, counts["not_met"], counts["unknown"], counts.get("exempt"))
        return RuleOutcome(self.name, self.outline, self.columns, *figures, hint=hint or None), engine
