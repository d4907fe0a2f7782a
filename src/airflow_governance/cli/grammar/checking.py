"""The arguments of the commands that run checks."""

from airflow_governance.cli.grammar.parts import SOURCE_FORMS, argument

REPORTING = (
    argument("--junit", "write the outcomes as JUnit XML to this path or URI", metavar="FILE"),
    argument("--exceptions", f"replace this with all failed rows, masked: {SOURCE_FORMS}", metavar="TARGET"),
    argument("--failed-rows", "show so many masked rows of each failed check (default: 5)", type=int, metavar="N"),
    argument("--audience", "whom the failed rows are masked for, as declared in the policy", metavar="NAME"),
)
