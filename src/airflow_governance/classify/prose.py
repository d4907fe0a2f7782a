"""Whether a piece of text is about a person."""

import re

from airflow_governance.classify import lexicon, patterns
from airflow_governance.classify.patterns import CAPITALS, LETTERS
from airflow_governance.classify.text.rewriting import without_strays

# Too doubtful to replace where they stray, but telling when many rows have them.
_LIKELY_IDENTIFIER = (
    rf"(?:^|[\s(=\[])(?:{patterns.DASHED_PHONE}|0\d{{2,4}}[ /]\d{{3,4}} ?\d{{3,4}}|0\d(?: \d\d){{4}}"
    rf"|(?:10\.0|[4-9]\d\.\d+|[12]\d\d\.\d+)\.\d{{1,3}}\.\d{{1,3}}|[12][\da-f]{{3}}:[\da-f]{{1,4}}:[\da-f:]{{3,}}"
    r"|\d+ (?:[A-Z]\w+ )+(?:Street|St|Avenue|Ave|Road|Rd|Lane|Drive|Boulevard|Blvd|Court)"
    r"|(?i:dob|born(?: on)?|date of birth):? \d[\d/.-]+)(?:$|[\s,;:)\]]|\.(?:$|\s))"
)
MAY_HOLD_IDENTIFIER = r"(?s:.*(?:@|\d[ .:()-]*\d[ .:()-]*\d|://|eyJ|KEY|\d [A-Z]|[a-z]_|(?i:password|pwd)=).*)"
MAY_NAME_SOMEONE = (
    rf"(?s:.*(?:\b[a-z]+[,:]? [{CAPITALS}]|[{CAPITALS}][{LETTERS}]+\.? [{CAPITALS}][{LETTERS}]+,? [a-z]).*)"
)

_LONGEST_READ = 2000
_WORD = re.compile(r"[^\W\d_]+(?:['-][^\W\d_]{2,})*|[^\w\s]")
_TITLED = re.compile(rf"\b{patterns.HONORIFIC} [A-Z][a-z]")
_BEFORE_A_PERSON = frozenset({"with", "to", "by", "for", "called", "told", "asked", "met", "ask", "call", "thanks"})


def holds_identifier(text: str) -> bool:
    is_sentence = " " in text and any(map(str.isalpha, text))
    likely = is_sentence and patterns.compiled(_LIKELY_IDENTIFIER).search(text.encode(errors="replace"))
    return bool(likely) or without_strays(text) != text


def names_someone(text: str) -> bool:
    """Whether a sentence has a person's name. In a title every word is capitalised, so that tells nothing."""
    text = text[:_LONGEST_READ]
    words = _WORD.findall(text)
    if sum(word.islower() for word in words) < 2:
        return False
    if _TITLED.search(text):
        return True
    padded = ["", *words, "", ""]
    for before, word, after, beyond in zip(padded, padded[1:], padded[2:], padded[3:], strict=False):
        if not word[:1].isupper() or word.isupper() or before in ("the", "a", "A", "The", "in", "at"):
            continue
        if after[:1].isupper():
            if (
                not after.isupper()
                and lexicon.is_full_name(f"{word} {after}")
                and not lexicon.is_business(beyond.replace("and", ""))
            ):
                return True
        elif before.lower() in _BEFORE_A_PERSON and lexicon.is_given_name(word) and not lexicon.is_city(word):
            return True
    return False
