"""Names stay text in SQL, whatever they hold."""

import re

import sqlalchemy as sa

# SQLAlchemy looks for its own placeholders, `%(x)s` and `__[X_x]`, in the finished statement, and so inside names too.
_LIKE_A_PLACEHOLDER = re.compile(r"(?<=%)(?=\()|(?<=__)(?=\[)")
_GAP = "\0gap\0"


def exact_name(connection: sa.Connection, name: str) -> sa.quoted_name:
    """SQLAlchemy doesn't know every reserved word. Where a plain name is folded, it has to stay plain."""
    return sa.quoted_name(name, quote=None if connection.dialect.requires_name_normalize else True)


def with_gaps(text: str) -> str:
    """The text with a gap in all that looks like a placeholder. The gaps are closed on the way to the driver."""
    return _LIKE_A_PLACEHOLDER.sub(_GAP, text)


def keep_names_as_text(engine: sa.Engine) -> None:
    @sa.event.listens_for(engine, "connect")
    def open_gaps(*_: object) -> None:
        # A dialect can change its preparer once it has met the server.
        preparer = engine.dialect.identifier_preparer
        vars(preparer)["quote_identifier"] = lambda name: type(preparer).quote_identifier(preparer, with_gaps(name))

    @sa.event.listens_for(engine, "before_cursor_execute", retval=True)
    def close_gaps(connection: object, cursor: object, sql: str, parameters: object, *_: object) -> tuple[str, object]:
        return sql.replace(_GAP, ""), parameters
