"""Write reference.md from the declarations of the masks, data classes, rules and commands."""

import inspect
from pathlib import Path

import pyarrow as pa

from airflow_governance.classify import BUILT_IN_CLASSES, BUILT_IN_TERMS
from airflow_governance.cli.grammar import all_commands
from airflow_governance.masks import MASKS
from airflow_governance.model.tags import Label, Status, Tag
from airflow_governance.policy import Policy
from airflow_governance.policy.precedence import Precedence
from airflow_governance.quality.rules.library import LIBRARY

TARGET = Path(__file__).with_name("reference.md")


def table(headers, rows):
    cells = ([cell.replace("|", r"\|") for cell in row] for row in (headers, ["---"] * len(headers), *rows))
    return "\n".join(f"| {' | '.join(row)} |" for row in cells)


def built_in_mask(data_class):
    tag = Tag("column", Label(data_class.classification or "", data_class.name), Status.SUGGESTED, "")
    return f"`{Precedence(Policy().vocabulary, [], {}).decide('column', pa.string(), [tag]).mask}`"


def commands(group, parents=()):
    for command in group:
        path = (*parents, command.name)
        yield from commands(command.subcommands, path) if command.subcommands else [(" ".join(path), command)]


def options():
    """Each once, with the commands that take it."""
    takers = {}
    for name, command in commands(all_commands()):
        for argument in command.arguments:
            if argument.flag.startswith("-") and argument.flag != "--json":
                takers.setdefault((argument.flag, argument.options["help"]), []).append(f"`{name}`")
    return [(f"`{flag}`", text.replace("%%", "%"), ", ".join(names)) for (flag, text), names in sorted(takers.items())]


def reference():
    rules = [(f"`{each.name}`", each.description, f"`{each.expression}`") for each in LIBRARY.values()]
    masks = [
        (f"`{name}`", inspect.getdoc(mask), ", ".join(mask.takes), ", ".join(mask.keeps))
        for name, mask in MASKS.items()
    ]
    parameters = [
        (
            f"`{name}`",
            f"`{field.alias or key}`",
            "" if field.default in (None, "", ()) else f"`{field.default}`",
            field.description,
        )
        for name, mask in MASKS.items()
        for key, field in mask.model_fields.items()
    ]
    classes = [
        (f"`{each.name}`", each.description, each.classification or "", ", ".join(each.terms), built_in_mask(each))
        for each in BUILT_IN_CLASSES
    ]
    return f"""# Reference

`make docs` writes this page from the declarations in the code.

## Masks

The most protective comes first. Every mask leaves nulls null.

{table(["Mask", "What it does", "What it takes", "What it keeps"], masks)}

{table(["Mask", "Parameter", "Default", "Meaning"], parameters)}

## Data classes

A class with no classification only explains a column. The last column is the built-in policy's mask for text.

{table(["Data class", "Meaning", "Classification", "Terms", "Mask"], classes)}

## Terms

{table(["Term", "Meaning"], BUILT_IN_TERMS.items())}

## Data rules

{table(["Definition", "Meaning", "Rule"], rules)}

## Options of commands

[Command line](command-line.md) lists the commands. Each takes `--json`.

{table(["Option", "Meaning", "Commands"], options())}
"""


if __name__ == "__main__":
    TARGET.write_text(reference())
