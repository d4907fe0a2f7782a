"""Where each object of a contract has its data."""

import glob
import os
import re
from dataclasses import replace
from typing import Any

from airflow_governance.datasets.databases.reflection import qualified_name
from airflow_governance.datasets.files.formats import split_name
from airflow_governance.model.contract_tests import Selection
from airflow_governance.model.errors import UsageError, did_you_mean
from airflow_governance.model.names import fold
from airflow_governance.model.sources import File, Source, Table
from airflow_governance.quality.contracts.contract import Contract
from airflow_governance.quality.contracts.elements import Element

_OBJECT = re.compile(r"\{(?:object|model|table)\}")
_STREAMS = ("api", "kafka", "kinesis", "pubsub")
_HOW = "Give source= or conn_id=, or --source or --conn-id."


class Locator:
    """:param tested: The objects under test. The others are opened only for the rules that refer to them."""

    def __init__(self, contract: Contract, selection: Selection, tested: list[Element]) -> None:
        self._contract, self._selection, self._tested = contract, selection, tested
        self._servers: list[dict[str, Any]] = list(contract.content.get("servers", ()))
        if selection.server:
            names = [each["server"] for each in self._servers]
            self._servers = [each for each in self._servers if selection.server in (each["server"], each.get("id"))]
            if not self._servers:
                hint = did_you_mean(selection.server, names)
                raise UsageError(f"The contract has no server {selection.server!r}.{hint}")
        if selection.source and len(tested) > 1 and not self._is_template(selection.source):
            raise UsageError(
                f"The contract has the objects {', '.join(each.name for each in tested)}, and there is one source. "
                "Choose its object with objects= or --object, or put {object} in the source."
            )

    @property
    def schemas(self) -> list[str]:
        """Those that the contract's SQL may name its own tables in."""
        servers = self._contract.content.get("servers", ())
        return [str(each[key]) for each in servers for key in ("schema", "database", "dataset") if key in each]

    def source_of(self, element: Element) -> Source:
        given = self._selection.source
        is_given = given and (element in self._tested or self._is_template(given))
        source = _named(given, element) if given and is_given else self._on_server(element)
        return replace(source, **self._selection.file_options) if isinstance(source, File) else source

    @staticmethod
    def _is_template(source: Source) -> bool:
        return bool(_OBJECT.search(str(getattr(source, "path", None) or getattr(source, "name", ""))))

    def _on_server(self, element: Element) -> Source:
        given = self._selection.source
        # The parents of a staging table are likely to be beside it.
        conn_id = self._selection.conn_id or (None if given is None or isinstance(given, File) else given.conn_id)
        servers = [each for each in self._servers if conn_id and conn_id in (each["server"], _conn_id_of(each))]
        servers = servers or [each for each in self._servers if not (conn_id and each["type"] == "local")]
        if not servers and not conn_id:
            raise UsageError(f"The contract names no server. {_HOW}")
        sources = [self._source_on(server, element, conn_id) for server in servers or [{}]]
        if any(each != sources[0] for each in sources):
            names = ", ".join(each["server"] for each in servers)
            raise UsageError(f"The contract has the servers {names}. Choose one with server= or --server.")
        return sources[0]

    def _source_on(self, server: dict[str, Any], element: Element, conn_id: str | None) -> Source:
        name, conn_id = element.names[0], conn_id or _conn_id_of(server)
        if server.get("type") in _STREAMS:
            raise UsageError(f"A server of the type {server['type']} can't be read. {_HOW}")
        if not (path := server.get("path") or server.get("location")):
            schema = server.get("schema") or server.get("dataset") or ""
            return Table(name if "." in name else qualified_name(schema, name), conn_id or server["server"])
        if len(self._contract.objects) > 1 and not _OBJECT.search(path):
            if split_name(path)[1]:
                raise UsageError("The server's path is one file, and the contract has several objects. Use {object}.")
            is_folder = "://" in path or os.path.isdir(self._found(f"{path}/{name}"))
            path = f"{path.rstrip('/')}/{name}" + ("" if is_folder or split_name(name)[1] else f".{server['format']}")
        path = self._found(_OBJECT.sub(lambda _: name, path))
        format_ = None if split_name(path)[1] else server.get("format")
        # For JSON, the standard's `delimiter` is a word.
        delimiter = server["delimiter"] if len(server.get("delimiter", "")) == 1 else None
        return File(path, conn_id, format=format_, delimiter=delimiter, encoding=server.get("encoding"))

    def _found(self, path: str) -> str:
        """A relative path starts at the contract, or at the current folder if the data is only there."""
        if "://" in path:
            return path
        beside = os.path.join(self._contract.path.parent, os.path.expanduser(path))
        return path if not glob.glob(beside) and not os.path.exists(beside) and glob.glob(path) else beside


def _conn_id_of(server: dict[str, Any]) -> str | None:
    custom = server.get("customProperties", ())
    return next((str(each["value"]) for each in custom if fold(each["property"]) in ("conn_id", "connid")), None)


def _named(source: Source, element: Element) -> Source:
    def filled(text: str) -> str:
        return _OBJECT.sub(lambda _: element.names[0], text) if isinstance(text, str) else text

    if isinstance(source, File):
        return replace(source, path=filled(source.path))
    return replace(source, name=filled(source.name)) if isinstance(source, Table) else source
