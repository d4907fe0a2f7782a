"""What grants access to a system."""

import re

from airflow_governance.classify import as_a_whole, patterns
from airflow_governance.classify.column import Column
from airflow_governance.classify.data_class import CONTACT, ONLINE_IDENTIFIER, SECRET, DataClass, Kind, Sign, telltale


def _is_hard_to_guess(text: str) -> bool:
    return (
        any(map(str.islower, text))
        and not text.isalpha()
        and not text[:-1].istitle()
        and "://" not in text
        and any(map(str.isdigit, text))
    )


def _has_every_kind_of_character(text: str) -> bool:
    return any(map(str.isupper, text)) and _is_hard_to_guess(text) and any(mark in text for mark in "!#$%&*?^")


def _is_jumbled(text: str) -> bool:
    return (
        len(re.findall(r"[A-Z]+|[a-z]+|\d+", text)) >= max(4, len(text) / 2.5)
        and not re.fullmatch("(?:[A-Z][a-z]+)+", text)
        and not text.isupper()
    )


def _differ_in_length(column: Column) -> bool:
    return as_a_whole.made_up_by_each(column) and len(set(map(len, column.probe))) > 2


PASSWORD = DataClass(
    "password",
    "A password or a PIN, or its hash",
    "Credential",
    (SECRET,),
    names="""
        password passwd pwd passphrase passcode passhash pwhash securityanswer passwort kennwort motdepasse contrasena
        senha wachtwoord haslo losenord пароль adgangskode salasana heslo jelszo sifre lozinka katasandi matkhau
    """,
    personal="pass pw pin salt mdp clave parola",
    shape=r"\S{6,}",
    signs=(
        telltale(r"\$(?:2[abxy]?|argon2(?:id?|d)|scrypt|pbkdf2[\w-]*|[156y])\$\S{20,}|(?:pbkdf2|scrypt)[_:]\S{20,}"),
        Sign(r"[\da-f]{32}|[\da-f]{40}|[\da-f]{64}", near=ONLINE_IDENTIFIER, within=1, unnamed=True),
        Sign(
            r"[!-~]{6,24}",
            _is_hard_to_guess,
            share=0.5,
            when=as_a_whole.mostly_unique,
            near=ONLINE_IDENTIFIER,
            within=1,
            unnamed=True,
        ),
        Sign(r"[!-~]{6,24}", _is_hard_to_guess, share=0.5, when=as_a_whole.made_up_by_each, near=CONTACT, unnamed=True),
        Sign(
            r"[!-~]{8,24}", _has_every_kind_of_character, share=0.6, when=as_a_whole.made_up_by_each, among_people=True
        ),
        Sign(r"[A-Za-z\d]{6,16}", _is_jumbled, share=0.6, when=_differ_in_length, among_people=True, unnamed=True),
        # Django, LDAP, PostgreSQL, Apache, WordPress and MySQL.
        telltale(
            r"(?:argon2|bcrypt(?:_sha256)?)\$\S{20,}|\{(?:S?SHA\d*|S?MD5|CRYPT|bcrypt)\}\S{20,}|SCRAM-SHA-256\$\S{20,}"
            r"|\$(?:apr1|[PH])\$\S{20,}|\*[\dA-F]{40}"
        ),
    ),
    examples=("$2b$12$" + "N9qo8uLOickgx2ZMRZoMye" * 2, "pbkdf2_sha256$600000$c2FsdA$aGFzaGhhc2g="),
    near_misses=("$2.50",),
)

API_TOKEN = DataClass(
    "api_token",
    "An API key or an access token",
    "Credential",
    (SECRET,),
    names="""
        apikey apitoken apisecret accesskey accesstoken refreshtoken authtoken idtoken bearertoken sessiontoken
        resettoken secretkey secret clientsecret credential
    """,
    hints="token authorization bearer cookie",
    shape=r"(?:Bearer |Basic )?[\w.+/=~-]{16,}",
    signs=(telltale(f"(?:Bearer )?{patterns.API_TOKEN}"),),
    kinds=Kind.TEXT | Kind.BINARY,
    examples=("AKIA" + "IOSFODNN7EXAMPLE", "ghp_" + "0123456789abcdefghij" * 2),
    near_misses=("SKU-09565",),
)

JWT = DataClass(
    "jwt",
    "A JSON Web Token",
    "Credential",
    (SECRET,),
    names="jwt jwttoken jsonwebtoken",
    shape=f"(?:Bearer )?{patterns.JWT}",
    signs=(telltale(f"(?:Bearer )?{patterns.JWT}"),),
    kinds=Kind.TEXT | Kind.BINARY,
    examples=("eyJhbGciOiJub25lIn0.eyJzdWIiOiIxIn0.",),
    near_misses=("eyJhbGciOiJub25lIn0", "archive.20240101.tar"),
)

PRIVATE_KEY = DataClass(
    "private_key",
    "A private or secret cryptographic key",
    "Credential",
    (SECRET,),
    names="privatekey privkey encryptionkey signingkey sshkey",
    signs=(telltale(patterns.PRIVATE_KEY),),
    kinds=Kind.TEXT | Kind.BINARY,
    examples=("-----BEGIN PRIVATE" + " KEY-----\nbm90IGEga2V5\n-----END PRIVATE KEY-----",),
    near_misses=("-----BEGIN PUBLIC KEY-----\nbm90IGEga2V5\n-----END PUBLIC KEY-----",),
)

CONNECTION_STRING = DataClass(
    "connection_string",
    "A URL or connection string with a password in it",
    "Credential",
    (SECRET,),
    names="connectionstring connstring connstr connectionuri databaseurl",
    signs=(telltale(r"[\w+:]+://[^\s/:@]*:[^\s/]+@\S+|.*[;?&](?i: ?password|pwd|accountkey)=.+"),),
    kinds=Kind.TEXT | Kind.BINARY,
    examples=("postgresql://app:example@db.example/crm", "Server=db;User Id=app;Password=example"),
    near_misses=("https://example.org:8080/a",),
)
