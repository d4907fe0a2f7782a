"""The `governance` program: parsing, where output goes, and the exit status."""

import argparse
import gc
import json
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stdout, suppress
from importlib import import_module
from typing import IO, NoReturn

from airflow_governance import __version__
from airflow_governance.cli.grammar import all_commands, area_of
from airflow_governance.cli.grammar.parts import Command
from airflow_governance.model.errors import FailedCheckError, GovernanceError, quotes_no_data

FAILED_A_CHECK, COULD_NOT_RUN, INTERRUPTED = 1, 2, 130
_OBJECTS_BETWEEN_COLLECTIONS = 1_000_000


def main(argv: Sequence[str] | None = None) -> int:
    words = sys.argv[1:] if argv is None else argv

    class Parser(argparse.ArgumentParser):
        def error(self, message: str) -> NoReturn:
            if "--json" in words:
                print(json.dumps({"error": message}))
            super().error(message)

    parser = Parser(prog="governance", description="Find sensitive data, and let only protected copies out.")
    parser.add_argument("--version", action="version", version=__version__)
    _add_commands(parser, all_commands(), ())
    arguments = parser.parse_args(words)
    if argv is not None:
        return run(arguments.path, arguments)
    # The process is short and ours. Most of its objects are modules and word lists, which collecting only walks over.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    # We multiply no matrices, and numpy's idle threads spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Arrow would hand the memory of each batch back to the system, which clears it for the next.
    os.environ.setdefault("MIMALLOC_PURGE_DELAY", "60000")
    _load_arrow_without_pandas()
    status = run(arguments.path, arguments)
    gc.freeze()
    return status


def _load_arrow_without_pandas() -> None:
    """Arrow looks for pandas once, when it makes its first array. No command has a frame, and pandas loads slowly."""

    class NoPandas:
        def find_spec(self, name: str, path: object, target: object = None) -> None:
            if name == "pandas":
                raise ModuleNotFoundError(name=name)

    sys.meta_path.insert(0, finder := NoPandas())
    try:
        import_module("pyarrow").array([])
    finally:
        sys.meta_path.remove(finder)


def run(path: Sequence[str], arguments: argparse.Namespace) -> int:
    status = 0
    # A reader such as `head` may stop early.
    with suppress(BrokenPipeError), _own_standard_output() as stream:
        from airflow_governance.cli.output import Output

        output = Output(stream, as_json=arguments.json)
        area = import_module(f"airflow_governance.cli.commands.{area_of(path)}")
        command = getattr(area, "_".join(path).replace("-", "_"))
        try:
            quotes_no_data(command)(arguments, output)
        except FailedCheckError as error:
            output.note(f"failed: {error}", "red")
            status = FAILED_A_CHECK
        except GovernanceError as error:
            output.error(str(error))
            status = COULD_NOT_RUN
        except KeyboardInterrupt:
            output.error("Interrupted.")
            status = INTERRUPTED
    return status


def _add_commands(parser: argparse.ArgumentParser, commands: Sequence[Command], path: tuple[str, ...]) -> None:
    choices = parser.add_subparsers(metavar="COMMAND", required=True)
    for command in commands:
        chosen = choices.add_parser(command.name, help=command.help, description=f"{command.help}.")
        chosen.set_defaults(path=(*path, command.name))
        for argument in command.arguments:
            chosen.add_argument(argument.flag, **argument.options)
        if command.subcommands:
            _add_commands(chosen, command.subcommands, (*path, command.name))


@contextmanager
def _own_standard_output() -> Iterator[IO[str]]:
    """Airflow logs to standard output. While a command runs, that goes to standard error instead."""
    sys.stdout.flush()
    with os.fdopen(os.dup(1), "w", errors="backslashreplace") as stream, redirect_stdout(sys.stderr):
        os.dup2(2, 1)
        try:
            yield stream
        finally:
            os.dup2(stream.fileno(), 1)
