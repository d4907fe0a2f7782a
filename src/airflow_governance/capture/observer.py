"""Watches hooks while one task runs. This leans on Airflow's internals, and tests/capture pins each of them.

Airflow's hook lineage collector is told of each statement that succeeded and of each file, but it merges repeats
and stops at 200. So calls to it are noted here, in order, and then passed on. It is not told of what failed, nor
of what goes through a hook's engine or raw connection, so those methods of a SQL hook are wrapped too.
"""

import re
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import wraps
from typing import TYPE_CHECKING, Any

from airflow.sdk import BaseHook
from airflow.sdk.lineage import HookLineageCollector, NoOpCollector

if TYPE_CHECKING:
    from airflow_governance.model.activity import Script

_SQL_HOOK = ("airflow.providers.common.sql.hooks.sql", "DbApiHook")
_HAS_SESSION_STATE = re.compile(r"\btemp(orary)?\b|search_path|\buse\b|\bset\s+schema\b", re.IGNORECASE)
_NEW_SESSION = "DISCARD TEMP; RESET search_path"


class Observer:
    def __init__(self) -> None:
        self.scripts: dict[Any, tuple[Any, Script]] = {}
        """For each connection, one of its hooks and what ran."""
        self.inputs: dict[str, None] = {}
        self.outputs: dict[str, None] = {}
        self._patches = ExitStack()
        self._watched: set[type] = set()
        self._inside = threading.local()

    @contextmanager
    def watching(self) -> Iterator[None]:
        with self._patches:
            for collector in (HookLineageCollector, NoOpCollector):
                self._wrap(collector, "add_extra", self._on_extra)
                self._wrap(collector, "add_input_asset", self._on_asset(self.inputs))
                self._wrap(collector, "add_output_asset", self._on_asset(self.outputs))
            # SQL hooks are slow to import, so a class that is not loaded yet is wrapped when it is first used.
            self._wrap(BaseHook, "__init__", self._on_new_hook)
            for hook_class in _subclasses(BaseHook):
                self._watch(hook_class)
            yield

    def script(self, hook: Any) -> "Script":
        from airflow_governance.model.activity import Script

        key = (
            getattr(hook, hook.conn_name_attr, None),
            *(str(getattr(hook, each, "")) for each in ("database", "schema", "options")),
        )
        return self.scripts.setdefault(key, (hook, Script()))[1]

    def note(self, hook: Any, sql: Any, is_certain: bool = True) -> None:
        script = self.script(hook)
        script.is_certain &= is_certain
        for statement in [sql] if isinstance(sql, str) else sql if isinstance(sql, list | tuple) else []:
            # Twice in a row shows all that more repeats would.
            if isinstance(statement, str) and script.statements[-2:] != [statement] * 2:
                script.statements.append(statement)

    def _wrap(self, owner: type, name: str, around: Callable[..., Any]) -> None:
        original = vars(owner).get(name)
        if callable(original):
            setattr(owner, name, wraps(original)(lambda *args, **kwargs: around(original, *args, **kwargs)))
            self._patches.callback(setattr, owner, name, original)

    def _watch(self, hook_class: type) -> None:
        if hook_class in self._watched or _SQL_HOOK not in [
            (each.__module__, each.__name__) for each in hook_class.__mro__
        ]:
            return
        self._watched.add(hook_class)
        for name in ("run", "insert_rows", "copy_expert", "get_df", "get_df_by_chunks", "upsert_rows"):
            self._wrap(hook_class, name, self._on_call)
        self._wrap(hook_class, "get_sqlalchemy_engine", self._on_engine)
        self._wrap(hook_class, "get_conn", self._on_raw_connection)

    def _on_new_hook(self, original: Any, hook: Any, *args: Any, **kwargs: Any) -> Any:
        for hook_class in type(hook).__mro__:
            self._watch(hook_class)
        return original(hook, *args, **kwargs)

    def _on_extra(self, original: Any, collector: Any, context: Any, key: str, value: Any) -> Any:
        if key == "sql_job" and hasattr(context, "conn_name_attr"):
            self.note(context, value.get("sql"))
        return original(collector, context, key, value)

    @staticmethod
    def _on_asset(uris: dict[str, None]) -> Callable[..., Any]:
        def around(original: Any, collector: Any, context: Any, *args: Any, **kwargs: Any) -> Any:
            described = dict(zip(("scheme", "uri"), args, strict=False)) | kwargs
            if not (uri := described.get("uri")):
                asset = collector.create_asset(
                    scheme=described.get("scheme"), asset_kwargs=described.get("asset_kwargs")
                )
                uri = asset and asset.uri
            if uri:
                uris[uri] = None
            return original(collector, context, *args, **kwargs)

        return around

    def _on_call(self, original: Any, hook: Any, *args: Any, **kwargs: Any) -> Any:
        """Each call has a connection of its own. If it fails, any part of it may have been committed."""
        if getattr(self._inside, "call", False):
            return original(hook, *args, **kwargs)
        script, first = self.script(hook), args[0] if args else kwargs.get("sql") or kwargs.get("table")
        start, self._inside.call = len(script.statements), True
        is_insert = original.__name__.endswith("_rows")
        try:
            return original(hook, *args, **kwargs)
        except BaseException:
            self.note(hook, f"COPY {first} FROM STDIN" if is_insert else first, is_certain=False)
            raise
        finally:
            self._inside.call = False
            if len(script.statements) == start and not is_insert:
                # Not every provider's hook tells the collector.
                self.note(hook, first)
            if original.__name__ == "copy_expert":
                script.copies.append((str(first), str(args[1] if len(args) > 1 else kwargs.get("filename"))))
            if any(map(_HAS_SESSION_STATE.search, script.statements[start:])):
                script.statements.append(_NEW_SESSION)

    def _on_engine(self, original: Any, hook: Any, *args: Any, **kwargs: Any) -> Any:
        from sqlalchemy import event

        engine = original(hook, *args, **kwargs)
        if not getattr(self._inside, "call", False):
            event.listen(
                engine, "before_cursor_execute", lambda _, __, sql, *rest: self.note(hook, sql, is_certain=False)
            )
        return engine

    def _on_raw_connection(self, original: Any, hook: Any, *args: Any, **kwargs: Any) -> Any:
        if getattr(self._inside, "call", False):
            return original(hook, *args, **kwargs)
        self._inside.call = True
        try:
            connection = original(hook, *args, **kwargs)
        finally:
            self._inside.call = False
        if type(connection).__module__ == "psycopg":
            connection.cursor_factory = self._noting_cursor(hook, connection.cursor_factory)
        else:
            self.script(hook).blind_spots.add("SQL on a hook's raw connection")
        return connection

    def _noting_cursor(self, hook: Any, cursor_class: Any) -> type:
        def noting(name: str) -> Callable[..., Any]:
            def method(cursor: Any, *args: Any, **kwargs: Any) -> Any:
                sql = args[0] if args else kwargs.get("query") or kwargs.get("statement")
                text: Any = sql.decode(errors="replace") if isinstance(sql, bytes) else sql
                self.note(hook, text.as_string(cursor) if hasattr(text, "as_string") else text, is_certain=False)
                return getattr(cursor_class, name)(cursor, *args, **kwargs)

            return method

        return type(
            cursor_class.__name__,
            (cursor_class,),
            {name: noting(name) for name in ("execute", "executemany", "copy", "stream")},
        )


def _subclasses(root: type[Any]) -> Iterator[type]:
    for subclass in root.__subclasses__():
        yield subclass
        yield from _subclasses(subclass)
