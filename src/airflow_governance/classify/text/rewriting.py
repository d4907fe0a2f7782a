"""Replaces what a search finds in one text. JSON stays valid, and loses the values of keys that name a class."""

import json
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from airflow_governance.classify.data_class import DataClass
from airflow_governance.classify.text.fields import class_for, classes_under
from airflow_governance.classify.text.spans import Find, Replace, Span, label, replaced
from airflow_governance.classify.text.strays import strays_in

_JSON_STRING = r'"(?:[^"\\]|\\.)*+"'
_JSON_TOKEN = re.compile(rf"(?P<scalar>{_JSON_STRING}|-?\d[\d.eE+-]*+)(?P<colon>\s*+:)?|[][{{}}]")


@dataclass(frozen=True)
class Rewriter:
    find: Find
    spared: Collection[str] = ()
    """Data classes that are left alone."""
    replace: Replace = label

    def __call__(self, text: str, cue: str = "") -> str:
        """:param cue: Words that are read as if they stood before the text."""
        if _is_json(text):
            return self._rewrite_json(text)
        whole = cue + text
        spans = (
            Span(max(start - len(cue), 0), end - len(cue), data_class)
            for start, end, data_class in self.find(whole)
            if end > len(cue) and not self._spares(data_class, whole[start])
        )
        return replaced(text, spans, self.replace)

    def _spares(self, data_class: str, first: str) -> bool:
        wider = (
            "connection_string" if data_class == "password" else "itin" if (data_class, first) == ("ssn", "9") else ""
        )
        return data_class in self.spared or (bool(wider) and wider in self.spared)

    def _rewrite_json(self, document: str) -> str:
        """Strings and numbers are rewritten one by one, each with its key as a cue. The rest stays as typed."""
        key: str | None = None
        enclosing: list[Sequence[DataClass]] = [()]

        def rewrite(match: re.Match[str]) -> str:
            nonlocal key
            token, colon = match["scalar"], match["colon"] or ""
            own_key, key = None if colon else key, None
            classes = enclosing[-1] if own_key is None else classes_under(own_key, enclosing[-1])
            if token is None:
                if match[0] in "[{":
                    enclosing.append(classes)
                elif len(enclosing) > 1:
                    enclosing.pop()
                return match[0]
            text = _unquoted(token)
            if colon:
                key, classes = text, ()
            if found := class_for(text, classes, self.spared):
                rewritten = self.replace(found, text)
            else:
                rewritten = self(text, "" if own_key is None else f"{own_key[-40:]}: ")
            return match[0] if rewritten == text else json.dumps(rewritten, ensure_ascii=token.isascii()) + colon

        return _JSON_TOKEN.sub(rewrite, document)


without_strays = Rewriter(strays_in)


def _is_json(text: str) -> bool:
    if not text.lstrip().startswith(("{", "[", '"')):
        return False
    try:
        json.loads(text, parse_int=str)
    except ValueError:
        return False
    except RecursionError:
        pass
    return True


def _unquoted(token: str) -> str:
    try:
        return str(json.loads(token, strict=False)) if token.startswith('"') else token
    except ValueError:
        # A document too deep to be checked may not be JSON after all.
        return token[1:-1]
