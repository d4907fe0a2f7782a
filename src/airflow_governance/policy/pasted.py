"""What word processors and web pages do to YAML that is copied from them."""

import re

_STRUCTURE = re.compile("(?m)^[- \N{NO-BREAK SPACE}]*+(?:\\w++:[ \N{NO-BREAK SPACE}]*+)?")
_CURLY = "\u2018\u2019\u201a\u201c\u201d\u201e"


def with_plain_spaces(text: str) -> str:
    """YAML takes a no-break space for a letter, even in an indentation or after a key."""
    if "\N{NO-BREAK SPACE}" not in text:
        return text
    return _STRUCTURE.sub(lambda found: found[0].replace("\N{NO-BREAK SPACE}", " "), text)


def is_in_curly_quotes(scalar: str) -> bool:
    """To YAML they are part of the value, so a rule would name a column that is not there."""
    return len(scalar) > 1 and scalar[0] in _CURLY and scalar[-1] in _CURLY
