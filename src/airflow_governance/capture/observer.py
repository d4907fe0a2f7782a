"""Watches hooks while one task runs. This leans on Airflow's internals, and tests/capture pins each of them.

Airflow's hook lineage collector is told of each statement that succeeded and of each file, but it merges repeats
and stops at 200. So calls to it are noted here, in order, and then passed on. It is not told of what failed, nor
of what goes through a hook's engine or raw connection, so those methods of a SQL hook are wrapped too.
"""

import os
import re
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial, wraps
from typing import TYPE_CHECKING, Any

from airflow.sdk import BaseHook
from airflow.sdk.lineage import HookLineageCollector, NoOpCollector

if TYPE_CHECKING:
    from airflow_governance.model.activity import Script

_SQL_HOOK = ("airflow.providers.common.sql.hooks.sql", "DbApiHook")
_HAS_SESSION_STATE = re.compile(r"\btemp(orary)?\b|search_path|\buse\b|\bset\s+(schema|role)\b", re.IGNORECASE)
_NEW_SESSION = "DISCARD TEMP; RESET search_path"


class Observer:
    def __init__(self, before_run: Callable[[Any, list[str]], None]) -> None:
        """:param before_run: Is told of a hook and the statements that its `run` is about to execute."""
        self.scripts: dict[Any, tuple[Any, Script]] = {}
        """For each connection, one of its hooks and what ran."""
        self.inputs: dict[str, None] = {}
        self.outputs: dict[str, None] = {}
        self.has_pushed_an_xcom = False
        self._before_run = before_run
        self._patches = ExitStack()
        self._watched: set[type] = set()
        self._inside = threading.local()

    @contextmanager
    def watching(self, task_instance: Any) -> Iterator[None]:
        with self._patches:
            for collector in (HookLineageCollector, NoOpCollector):
                self._wrap(collector, "add_extra", self._on_extra)
                self._wrap(collector, "add_input_asset", partial(self._on_asset, self.inputs))
                self._wrap(collector, "add_output_asset", partial(self._on_asset, self.outputs))
            self._wrap(type(task_instance), "xcom_push", self._on_push)
            if paths := sys.modules.get("airflow.sdk.io.path"):
                for name in ("read_text", "read_bytes", "write_text", "write_bytes"):
                    uris = self.inputs if name.startswith("read") else self.outputs
                    self._wrap(paths.ObjectStoragePath, name, partial(self._on_path, uris), or_inherited=True)
            # SQL hooks are slow to import, so a class that is not loaded yet is wrapped when it is first used.
            self._wrap(BaseHook, "__init__", self._on_new_hook)
            for hook_class in _subclasses(BaseHook):
                self._watch(hook_class)
            yield

    def script(self, hook: Any) -> "Script":
        from airflow_governance.model.activity import Script

        settings = (hook.conn_name_attr, "database", "schema", "options")
        return self.scripts.setdefault(tuple(str(getattr(hook, each, "")) for each in settings), (hook, Script()))[1]

    def note(self, hook: Any, sql: Any, is_certain: bool = True) -> None:
        from airflow_governance.capture.statements import add_statements

        script = self.script(hook)
        script.is_certain &= is_certain
        add_statements(script, sql)

    def _wrap(self, owner: type, name: str, around: Callable[..., Any], or_inherited: bool = False) -> None:
        is_own = name in vars(owner)
        original = getattr(owner, name, None) if is_own or or_inherited else None
        if callable(original):
            restore = partial(setattr, owner, name, vars(owner)[name]) if is_own else partial(delattr, owner, name)
            setattr(owner, name, wraps(original)(lambda *args, **kwargs: around(original, *args, **kwargs)))
            self._patches.callback(restore)

    def _watch(self, hook_class: type) -> None:
        bases = [(each.__module__, each.__name__) for each in hook_class.__mro__]
        if hook_class in self._watched or _SQL_HOOK not in bases:
            return
        self._watched.add(hook_class)
        for name in ("run", "insert_rows", "copy_expert", "get_df", "get_df_by_chunks", "upsert_rows"):
            self._wrap(hook_class, name, self._on_call)
        self._wrap(hook_class, "get_sqlalchemy_engine", self._on_engine)
        self._wrap(hook_class, "get_uri", self._on_uri)
        self._wrap(hook_class, "get_conn", self._on_raw_connection)

    def _on_new_hook(self, original: Any, hook: Any, *args: Any, **kwargs: Any) -> Any:
        for hook_class in type(hook).__mro__:
            self._watch(hook_class)
        return original(hook, *args, **kwargs)

    def _on_push(self, original: Any, *args: Any, **kwargs: Any) -> Any:
        self.has_pushed_an_xcom = True
        return original(*args, **kwargs)

    def _on_extra(self, original: Any, collector: Any, context: Any, key: str, value: Any) -> Any:
        if key == "sql_job" and hasattr(context, "conn_name_attr") and value.get("sql"):
            self._inside.was_told = True
            self.note(context, value["sql"])
        return original(collector, context, key, value)

    @staticmethod
    def _on_asset(uris: dict[str, None], original: Any, collector: Any, context: Any, *args: Any, **kwargs: Any) -> Any:
        described = dict(zip(("scheme", "uri"), args, strict=False)) | kwargs
        if not (uri := described.get("uri")):
            asset = collector.create_asset(scheme=described.get("scheme"), asset_kwargs=described.get("asset_kwargs"))
            uri = asset and asset.uri
        if uri:
            uris[uri] = None
        return original(collector, context, *args, **kwargs)

    @staticmethod
    def _on_path(uris: dict[str, None], original: Any, path: Any, *args: Any, **kwargs: Any) -> Any:
        uris[str(path) if path.protocol else os.path.abspath(str(path))] = None
        return original(path, *args, **kwargs)

    @contextmanager
    def _unwatched(self) -> Iterator[bool]:
        """A hook's methods call each other. Says whether this is the call that the task made."""
        is_outermost = not getattr(self._inside, "call", False)
        self._inside.call = True
        try:
            yield is_outermost
        finally:
            self._inside.call = not is_outermost

    def _on_call(self, original: Any, hook: Any, *args: Any, **kwargs: Any) -> Any:
        with self._unwatched() as is_outermost:
            if not is_outermost:
                return original(hook, *args, **kwargs)
            first = args[0] if args else kwargs.get("sql") or kwargs.get("table")
            if original.__name__ == "run":
                self._before_run(
                    hook, [each for each in (first if isinstance(first, list) else [first]) if isinstance(each, str)]
                )
            if original.__name__ == "copy_expert":
                self.script(hook).copies.append(
                    (str(first), os.path.abspath(args[1] if args[1:] else kwargs["filename"]))
                )
            with self._session(hook, f"COPY {first} FROM STDIN" if original.__name__.endswith("_rows") else first):
                return original(hook, *args, **kwargs)

    @contextmanager
    def _session(self, hook: Any, sql: Any) -> Iterator[None]:
        """Each call of a hook has a connection of its own. If it fails, any part of it may have been committed."""
        statements, self._inside.was_told = self.script(hook).statements, False
        start = len(statements)
        try:
            yield
        except BaseException:
            self.note(hook, sql, is_certain=False)
            raise
        else:
            # Not every provider's hook tells the collector.
            if not self._inside.was_told:
                self.note(hook, sql)
        finally:
            if any(map(_HAS_SESSION_STATE.search, statements[start:])):
                self.note(hook, _NEW_SESSION)

    def _on_engine(self, original: Any, hook: Any, *args: Any, **kwargs: Any) -> Any:
        from sqlalchemy import event

        with self._unwatched() as is_outermost:
            engine = original(hook, *args, **kwargs)
        if is_outermost:
            note = partial(self.note, hook, is_certain=False)
            event.listen(engine, "before_cursor_execute", lambda _, __, sql, *rest: note(sql))
            # `raw_connection()` goes round that event.
            event.listen(engine, "checkout", lambda connection, *rest: _trace(connection, note))
        return engine

    def _on_uri(self, original: Any, hook: Any, *args: Any, **kwargs: Any) -> Any:
        """A task that asks for the URI is about to make an engine of its own."""
        with self._unwatched() as is_outermost:
            uri = original(hook, *args, **kwargs)
        if is_outermost:
            import sqlalchemy as sa

            def note(connection: sa.Connection, cursor: Any, sql: str, *rest: Any) -> None:
                if connection.engine.url[1:6] == address:
                    self.note(hook, sql, is_certain=False)

            with suppress(sa.exc.ArgumentError, ValueError):
                address = sa.make_url(uri)[1:6]
                sa.event.listen(sa.Engine, "before_cursor_execute", note)
                self._patches.callback(sa.event.remove, sa.Engine, "before_cursor_execute", note)
        return uri

    def _on_raw_connection(self, original: Any, hook: Any, *args: Any, **kwargs: Any) -> Any:
        with self._unwatched() as is_outermost:
            connection = original(hook, *args, **kwargs)
        if is_outermost and not _trace(connection, partial(self.note, hook, is_certain=False)):
            self.script(hook).blind_spots.add("SQL on a hook's raw connection")
        return connection


def _trace(connection: Any, note: Callable[[Any], None]) -> bool:
    """Have the driver tell of each statement, and say whether it can."""
    driver = type(connection).__module__
    if driver == "sqlite3":
        connection.set_trace_callback(note)
    elif driver == "psycopg":
        for factory in ("cursor_factory", "server_cursor_factory"):
            if not hasattr(cursor_class := getattr(connection, factory), "notes_statements"):
                setattr(connection, factory, _noting_cursor(cursor_class, note))
    return driver in ("sqlite3", "psycopg")


def _noting_cursor(cursor_class: Any, note: Callable[[Any], None]) -> type:
    def noting(name: str) -> Callable[..., Any]:
        def method(cursor: Any, *args: Any, **kwargs: Any) -> Any:
            # SQL that can't be put together is the driver's to report.
            with suppress(TypeError, ValueError):
                note(args[0] if args else kwargs.get("query") or kwargs.get("statement"))
            return getattr(cursor_class, name)(cursor, *args, **kwargs)

        return method

    methods = {name: noting(name) for name in ("execute", "executemany", "copy", "stream")}
    return type(cursor_class.__name__, (cursor_class,), {**methods, "notes_statements": True})


def _subclasses(root: type[Any]) -> Iterator[type]:
    for subclass in root.__subclasses__():
        yield subclass
        yield from _subclasses(subclass)
