"""From the text of a rule to its tree. A rule's literals can be sensitive, so no message here repeats one."""

import re
from collections.abc import Iterator, Set
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache

from lark import Lark, Token, Tree, UnexpectedCharacters, UnexpectedToken

from airflow_governance.model.errors import UsageError, did_you_mean
from airflow_governance.model.limits import MAX_RULE_DEPTH, MAX_RULE_LENGTH
from airflow_governance.model.names import NOT_TEXT, fold

Node = Tree[Token]

_KEYWORDS = (
    *("IF", "THEN", "ELSE", "AND", "OR", "NOT", "exists", "unique", "occurs", "between", "contains", "starts_with"),
    *("ends_with", "is_numeric", "is_date", "matches_format", "matches_regex"),
    *("in_reference_list", "in_reference_column"),
)
_EXPECTED = {
    "NUMBER": "a value",
    "TEXT": "a text in single quotes",
    "LBRACE": "a list in braces",
    "NAME": "a name",
    "COMPARISON": "a comparison",
    "_EXISTS": "a check",
    "_NULL": "NULL",
    "_AND": "AND",
    "_OR": "OR",
    "_THEN": "THEN",
    "_ELSE": "ELSE",
    "COMMA": "a comma",
    "RPAR": "')'",
    "RBRACE": "'}'",
    "$END": "the end",
}
_UNREADABLE = {
    "'": "this quote is never closed",
    **dict.fromkeys('"`[', "this name is never closed"),
    **dict.fromkeys("\u2018\u2019\u201c\u201d", "this is a curly quote, and a text needs straight ones"),
    **dict.fromkeys("0123456789", "this is not a number, and a text needs single quotes"),
    ".": "a name with a dot in it needs double quotes",
}
_WORD = re.compile(r"""'(?:[^'\\]|\\.|'')*'?|"[^"]*"?|[\w$?.@]+|[^\s(){},<>=!+*/%^|-]""", re.DOTALL)
_OF_A_REGEX = re.compile(r"(?:\\.|\[[^]]{0,255}+\]|\{[^}]{0,20}+\}|.(?=[*+?{])|[*+?|()^$])+", re.DOTALL)
_MOST_BEFORE = 40


class Mistake(Exception):  # noqa: N818
    """Something that is wrong with the part of a rule in hand. `Rule.at` knows where that is."""


class RuleError(UsageError):
    position: int | None = None

    @classmethod
    def at(cls, text: str, position: int, problem: str) -> "RuleError":
        line, column = text.count("\n", 0, position) + 1, position - text.rfind("\n", 0, position)
        # One stray quote turns texts into names, so only keywords and signs are repeated.
        before = " ".join(_WORD.sub(_unless_keyword, text[:position]).split())[-_MOST_BEFORE:]
        where = f"line {line}, column {column}" + (f", after `{before}`" if before else "")
        error = cls(f"The rule has a mistake at {where}: {problem}{'' if problem.endswith('?') else '.'}")
        error.position = position
        return error


@dataclass(frozen=True)
class Rule:
    text: str = field(repr=False)
    tree: Node = field(repr=False)

    @property
    def variables(self) -> dict[str, Node]:
        """Where each is first named, by its folded name, in order."""
        first: dict[str, Node] = {}
        for node in self._nodes("name"):
            first.setdefault(fold(name_of(node)), node)
        return first

    @property
    def references(self) -> set[str]:
        """The variables that stand for a whole column of values."""
        return {fold(name_of(branches(node)[0])) for node in self._nodes("in_column")}

    @property
    def operands(self) -> set[str]:
        """The variables that stand for a value in each row, or for a constant."""
        whole = {id(branches(node)[0]) for node in self._nodes("in_column")}
        return {fold(name_of(node)) for node in self._nodes("name") if id(node) not in whole}

    @property
    def literals(self) -> list[str]:
        """The texts and numbers that could be values of the data. Of a regex, those are the words that it spells."""
        kinds = {id(branches(node)[0]): node.data for node in self._nodes("matches_format", "matches_regex")}
        literals = [tokens(node)[0].value for node in self._nodes("number")]
        for node in self._nodes("text"):
            if id(node) not in kinds:
                literals.append(text_of(node))
            elif kinds[id(node)] == "matches_regex":
                literals += _OF_A_REGEX.split(re.sub(r"\\([-.@])", r"\1", text_of(node)))
        return literals

    def spellings(self, variable: str) -> list[Node]:
        return [node for node in self._nodes("name") if fold(name_of(node)) == variable]

    @property
    def outline(self) -> str:
        """The rule on one line, with `?` for each literal and for each list."""
        pieces, end = [], 0
        for node in self._nodes("text", "number"):
            (token,) = tokens(node)
            pieces += [self.text[end : token.start_pos], "?"]
            end = token.end_pos or 0
        return re.sub(
            r"([{(]) ?-?\?(?: ?, ?-?\?)+ ?([})])", r"\1?, ...\2", " ".join("".join([*pieces, self.text[end:]]).split())
        )

    def could_be_text(self, name: Node) -> bool:
        """Whether the name stands where a text would, had its quotes not been forgotten."""
        takers = self._nodes("comparison", "items", "contains", "starts_with", "ends_with", "call", "between")
        return any(each is name for node in takers for each in branches(node)[node.data in ("comparison", "call") :])

    def error(self, node: Node, problem: str) -> RuleError:
        return RuleError.at(self.text, _start(node), problem)

    @contextmanager
    def at(self, node: Node) -> Iterator[None]:
        """A Mistake within the block is one at this node."""
        try:
            yield
        except Mistake as mistake:
            raise self.error(node, str(mistake)) from None

    def _nodes(self, *kinds: str) -> Iterator[Node]:
        return (node for node in self.tree.iter_subtrees_topdown() if node.data in kinds)


def parse(text: str) -> Rule:
    if not isinstance(text, str) or not text.strip():
        raise UsageError("A rule is a text such as \"IF country = 'US' THEN zip exists\".")
    if len(text) > MAX_RULE_LENGTH:
        raise UsageError(
            f"The rule has more than {MAX_RULE_LENGTH:,} characters. Use in_reference_column for a long list."
        )
    if unwritable := NOT_TEXT.search(text):
        raise RuleError.at(text, unwritable.start(), "this is not a character")
    try:
        rule = Rule(text, _parser().parse(text))
    except UnexpectedCharacters as error:
        position, problem = error.pos_in_stream or 0, _UNREADABLE.get(error.char, "this sign has no meaning here")
    except UnexpectedToken as error:
        position = len(text.rstrip()) if error.token.type == "$END" else error.token.start_pos or 0
        problem = _expectation(error.accepts or {"$END"}, error.token)
    else:
        _refuse_deep_nesting(rule)
        return rule
    # Raised here, it has no chain to lark's error, which quotes the rule.
    raise RuleError.at(text, position, problem)


def branches(node: Node) -> list[Node]:
    return [each for each in node.children if isinstance(each, Tree)]


def tokens(node: Node) -> list[Token]:
    return [each for each in node.children if isinstance(each, Token)]


def name_of(node: Node) -> str:
    (token,) = tokens(node)
    return str(token) if token.type == "NAME" else token[1:-1].replace('""', '"')


def text_of(node: Node) -> str:
    r"""A backslash escapes only a quote or a backslash, so that `'\d'` is the pattern that it looks like."""
    return re.sub(r"\\(['\\])|'(')", r"\1\2", tokens(node)[0][1:-1])


@cache
def _parser() -> Lark:
    return Lark.open_from_package(
        __package__ or "", "grammar.lark", start="rule", parser="lalr", propagate_positions=True
    )


def _start(node: Node) -> int:
    return 0 if node.meta.empty else node.meta.start_pos


def _unless_keyword(word: re.Match[str]) -> str:
    return word[0] if word[0].upper() in map(str.upper, _KEYWORDS) else "_"


def _expectation(accepted: Set[str], found: Token) -> str:
    choices = [words for kind, words in _EXPECTED.items() if kind in accepted]
    if "NUMBER" in accepted:
        choices = choices[:1]
    elif "COMPARISON" in accepted and "_EXISTS" in accepted:
        choices = [*choices[2:], "an operator"]
    expected = " or ".join(filter(None, (", ".join(choices[:-1]), *choices[-1:])))
    hint = did_you_mean(found, _KEYWORDS) if found.type == "NAME" else ""
    return f"expected {expected}" + (f".{hint}" if hint else "")


def _refuse_deep_nesting(rule: Rule) -> None:
    level = [rule.tree]
    for _ in range(MAX_RULE_DEPTH):
        level = [each for node in level for each in branches(node)]
    if level:
        raise rule.error(level[0], f"it is nested more than {MAX_RULE_DEPTH} levels deep")
