"""Whether a value is about a person, for the classifier. A mistake costs a column, so this asks more than a scrub."""

from airflow_governance.classify.patterns import CAPITALS, LETTERS
from airflow_governance.classify.text.addresses import addresses_in
from airflow_governance.classify.text.name_runs import Run, runs_in
from airflow_governance.classify.text.numbers import numbers_in
from airflow_governance.classify.text.people import scores_of
from airflow_governance.classify.text.rewriting import without_strays
from airflow_governance.classify.text.tokens import Tokens

MAY_HOLD_IDENTIFIER = r"(?s:.*(?:@|\d[ .:()-]*\d[ .:()-]*\d|://|eyJ|KEY|\d [A-Z]|[a-z]_|(?i:password|pwd)[=:]).*)"
MAY_NAME_SOMEONE = (
    rf"(?s:.*(?:\b[a-z]+[,:]? [{CAPITALS}]|[{CAPITALS}][{LETTERS}]+\.? [{CAPITALS}][{LETTERS}]+,? [a-z]).*)"
)
_LONGEST_READ = 2000
_BEYOND_DOUBT = 4.5


def holds_identifier(text: str) -> bool:
    if without_strays(text) != text:
        return True
    text = text[:_LONGEST_READ]
    is_sentence = sum(each.isalpha() for each in text.split(maxsplit=8)) >= 2
    return is_sentence and (any(numbers_in(text)) or bool(addresses_in(Tokens(text), only_certain=True)))


def names_someone(text: str) -> bool:
    """Whether a sentence has a person's name. In a title every word is capitalised, so that tells nothing."""
    tokens = Tokens(text[:_LONGEST_READ])
    lower = [token.word for token in tokens.all if token.word and token.text.islower()]
    if len(lower) < 2 or all(each.tag in ("DT", "IN", "CC", "TO") or len(each.folded) < 4 for each in lower):
        return False
    runs = list(runs_in(tokens))
    return any(
        score >= _BEYOND_DOUBT and _is_known(run) for run, score in zip(runs, scores_of(tokens, runs), strict=True)
    )


def _is_known(run: Run) -> bool:
    first, last = run.words[0].word, run.words[-1].word
    assert first is not None
    assert last is not None
    if run.cue >= 4:
        return last.naming > 0
    return first.is_given_name and first.naming >= 2.25 and last.naming > 0 and (len(run.words) > 1 or run.cue > 0)
