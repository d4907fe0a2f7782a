"""A run of checks as JUnit XML: a suite for each dataset, and a case for each check."""

import io
import re

from junitparser import Error, Failure, JUnitXml, Skipped, TestCase, TestSuite

from airflow_governance.model.checks import CheckedDataset, CheckRun
from airflow_governance.model.quality import Outcome
from airflow_governance.reports.checks_text import failed_rows, measured
from airflow_governance.reports.terminal import as_log_text

_NOT_IN_XML = re.compile("[^\t\n\r\x20-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")


def junit_xml(run: CheckRun) -> bytes:
    suites = [_suite(each.name, [_case(each, at) for at in range(len(each.checks))]) for each in run.datasets]
    others = [_test(rule.name, rule.dataset or run.title, rule.column) for rule in run.listed]
    for case, rule in zip(others, run.listed, strict=True):
        case.result = [Skipped(_text(rule.reason))]
    # A report with no failure in it would be read as a success.
    if not run.checks:
        others.append(_test("checks ran", run.title, None))
        others[-1].result = [Error("No check ran.")]
    report = JUnitXml(_text(run.title))
    report.extend([*suites, _suite("not checked", others)] if others else suites)
    report.update_statistics()
    report.write(file := io.BytesIO(), pretty=True)
    return file.getvalue()


def _suite(name: str, cases: list[TestCase]) -> TestSuite:
    suite = TestSuite(_text(name))
    suite.add_testcases(cases)
    return suite


def _case(dataset: CheckedDataset, position: int) -> TestCase:
    check = dataset.checks[position]
    case = _test(check.name, dataset.name, check.column)
    facts = {"Expected": check.description, "Measured": measured(check), "Problem": check.problem}
    message = "; ".join(f"{heading}: {fact}" for heading, fact in facts.items() if fact)
    withheld = dataset.withheld if check.status is Outcome.FAILED else None
    rows = as_log_text(failed_rows(dataset, position)) if position in dataset.samples else None
    details = _text(
        "\n\n".join(filter(None, [message, check.sql, rows, withheld and f"Rows are withheld. {withheld}"]))
    )
    if check.status is Outcome.PASSED:
        case.system_out = details
    elif check.status is Outcome.FAILED and check.is_mild:
        # JUnit has no warnings, and a failure would break a build whose run has passed.
        case.system_err = f"Failed, with the severity {check.severity}.\n{details}"
    else:
        result = (Failure if check.status is Outcome.FAILED else Error)(_text(message))
        result.text = details
        case.result = [result]
    return case


def _test(name: str, dataset: str, column: str | None) -> TestCase:
    return TestCase(_text(name), _text(f"{dataset}.{column}" if column else dataset))


def _text(text: str) -> str:
    return _NOT_IN_XML.sub(lambda found: ascii(found[0])[1:-1], text)
