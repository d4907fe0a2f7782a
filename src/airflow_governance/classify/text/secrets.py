"""Passwords, user names and tokens that only the words before them reveal, as in prose, logs and commands."""

import re
from collections.abc import Iterator

from airflow_governance.classify.language.word_lists import fold
from airflow_governance.classify.language.words import word
from airflow_governance.classify.text.spans import Span
from airflow_governance.classify.vocabulary import word_set

_OF_ACCOUNTS = "username login benutzername"
_OF_PASSWORDS = "password passcode passphrase pwd passwort kennwort passe contraseña wachtwoord senha"
SECRET_WORDS = word_set(fold(f"{_OF_ACCOUNTS} {_OF_PASSWORDS} curl mysql basic bearer"))

_IS = r"(?:\s{1,3}(?P<verb>is|was|to|ist|est|es):?\s{1,3}| ?[:=][ \t]{0,3})"
_VALUE = r"""(?:"(?P<quoted>[^"\n\x00]{1,80})"|["']?(?P<bare>[^\s"'\x00]{0,200}[^\s"'.,;)\x00]))"""
_SECRETS = [
    (data_class, re.compile(pattern))
    for data_class, pattern in (
        ("password", rf"(?i:\b(?:{'|'.join(_OF_PASSWORDS.split())}){_IS}|--password ){_VALUE}"),
        ("password", r"(?:\s(?:-u|--user) ['\"]?[^\s:]{1,80}:|\bmysql\w*(?: \S+){0,8}? -p)(?P<bare>[^\s'\"]+)"),
        ("username", rf"(?i:\b(?:{'|'.join(_OF_ACCOUNTS.split())}){_IS}){_VALUE}"),
        ("username", r"\b(?:password|publickey) for (?:invalid user )?(?P<bare>\S+)(?= from )"),
        ("api_token", r"(?i:\b(?:authorization: ?\w+|bearer) )(?P<bare>[\w.+/=~-]{12,})"),
        ("api_token", r"(?i:(?:session_?id|\bsid|token|api_?key|secret)=)(?P<bare>[\w.+/=~%-]{12,})"),
    )
]
_STANDS_FOR_ONE = re.compile(r"(?i)str|string|bytes|int|none|null|optional\W.*|[$<{%].*[>})]|\*+|\$[A-Z_]+")


def secrets_in(text: str) -> Iterator[Span]:
    for data_class, pattern in _SECRETS:
        for match in pattern.finditer(text):
            found = match.groupdict()
            group = "quoted" if found.get("quoted") else "bare"
            # `The password is too short` holds none.
            is_a_remark = found.get("verb") and group == "bare" and match[group].isalpha() and word(match[group]).tag
            if not is_a_remark and not _STANDS_FOR_ONE.fullmatch(match[group]):
                yield Span(match.start(group), match.end(group), data_class)
