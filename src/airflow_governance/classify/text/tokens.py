"""A text as words, numbers and marks."""

import re
from collections import Counter
from dataclasses import dataclass

from airflow_governance.classify.language.words import Word, word
from airflow_governance.classify.text.spans import BLANK

_LETTERS = r"[^\W\d_](?:[^\W\d_]|[\u0300-\u036f\u0900-\u0dff])*+"
_APOSTROPHE = "['\u2019]"
_CLITIC = rf"{_APOSTROPHE}(?i:s|t|m|d|re|ll|ve|mon)\b"
_TOKEN = re.compile(
    r"""(?P<link>(?:https?://|www\.)(?:[.,;:!?)]*+[^\s.,;:!?)<>"\x00])++)|(?P<handle>(?<!\w)@\w++(?:\.\w++)*+)"""
    rf"|(?P<word>(?:\b[dljm]|\bqu){_APOSTROPHE}(?=[^\W\d_])|{_LETTERS}(?:(?!{_CLITIC})(?:-|{_APOSTROPHE}){_LETTERS})*+(?![\w])"
    r"(?!(?<=[a-z]{3})\.[a-z]{2}))"
    r"|(?P<number>\d++(?:[-/]\d++)*+(?:st|nd|rd|th|-?[^\W\d_])?+(?!\w|[.,:]\d))"
    rf"|(?P<code>\w++(?:[.,:/-]\w++)*+)|{_CLITIC}|{BLANK}++|\n|\S"
)
_FUNCTION_WORDS = {
    "de": "die der das und ist nicht mit für auf ein eine wir ich sie bitte wurde von zum zur bei dem im wird sehr",
    "fr": "de la le les et est une pour dans avec vous nous je pas sur au aux été votre merci qui cette des il du",
    "es": "de la el los las y es una por con que para su se fue está gracias muy lo al en del",
    "it": "la il gli è che per non una con della sono nel grazie di ha",
    "nl": "de van het een en niet voor met op ik wij zijn dat naar uw heeft wordt bij graag",
    "pt": "de do da os não uma para com que foi em é você ao pelo pela obrigado",
    "en": "the and is of to for with was that this you it my are on at be have from",
}
_LANGUAGES_OF: dict[str, list[str]] = {}
for _language, _words in reversed(_FUNCTION_WORDS.items()):
    for _word in _words.split():
        _LANGUAGES_OF.setdefault(_word, []).append(_language)
_LONGEST_UNCASED_NAME = 10
_ENDS_A_SENTENCE = frozenset([".", "!", "?", "\n", '"', "“", "*", "#", ">", "-", "•", "|", ":", "(", "["])


@dataclass(slots=True)
class Token:
    text: str
    key: str
    """In lower case, and a word without its accents."""
    start: int
    end: int
    kind: str | None
    """`word`, `number`, `code`, `link`, `handle`, or None for a mark."""
    word: Word | None
    is_capitalised: bool = False


_EDGE = Token("\n", "\n", 0, 0, None, None)


class Tokens:
    def __init__(self, text: str) -> None:
        self.text = text
        matches = list(_TOKEN.finditer(text))
        self.language = _language_of([match[0] for match in matches])
        self.all = []
        for match in matches:
            known = word(match[0], self.language) if match.lastgroup == "word" else None
            key = known.folded if known else match[0].lower().replace("\u2019", "'")
            self.all.append(
                Token(
                    match[0],
                    key,
                    match.start(),
                    match.end(),
                    match.lastgroup,
                    known,
                    bool(known) and match[0][0].isupper(),
                )
            )
        words = [token for token in self.all if token.word]
        # Many scripts have no capitals. A word in one of them stands out only amid words in another.
        uncased = [token for token in words if token.text.lower() == token.text.upper()]
        is_uncased = 2 * len(uncased) > len(words)
        for token in uncased:
            token.is_capitalised = not is_uncased and len(token.text) <= _LONGEST_UNCASED_NAME
        letters = "".join(token.text for token in words if len(token.text) > 1)
        self.is_caseless = is_uncased or (not uncased and (letters.islower() or letters.isupper()))
        """Whether capitals tell nothing, because there are none or nothing else."""
        lower = [token.word.is_ordinary for token in words if token.word and (token.text.islower() or self.is_caseless)]
        is_short = len(lower) < 5 and self.is_caseless
        self.is_understood = not is_uncased and (2 * sum(lower) >= len(lower) or is_short)
        """Whether its language is one in which an unknown word is remarkable."""

    def __len__(self) -> int:
        return len(self.all)

    def __getitem__(self, place: int) -> Token:
        """Beyond either end, a text reads as line breaks."""
        return self.all[place] if 0 <= place < len(self.all) else _EDGE

    def starts_a_sentence(self, place: int) -> bool:
        return self[place - 1].key in _ENDS_A_SENTENCE

    def gap_before(self, place: int) -> str:
        return self.text[self[place - 1].end : self[place].start]


def _language_of(texts: list[str]) -> str:
    votes = Counter(language for text in texts for language in _LANGUAGES_OF.get(text.lower(), ()))
    # One `de` or `von` may only be part of a name.
    votes["en"] += 1
    return max(_FUNCTION_WORDS, key=lambda language: (votes[language], language == "en"))
