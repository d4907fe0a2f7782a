"""Lists the patterns for Python's `re` whose time grows faster than their input. It should print nothing.

    python -m tests.limits.pattern_growth [PACKAGE...]

Each is run on texts that repeat a part of it, at two sizes. That is a matter of timing, so it is no test.
"""

import ast
import importlib
import re
import signal
import sys
import time
from pathlib import Path
from re import _compiler, _constants, _parser

import airflow_governance

ROOT = Path(airflow_governance.__file__).parent
ANCHORED, SCANNING = {"match", "fullmatch"}, {"search", "sub", "subn", "findall", "finditer", "split"}
CHARACTERS = "a1 A.-_/,\n\"'\\=:(é#"
SMALL, LARGE, SECONDS = 1_500, 6_000, 0.5


def patterns():
    """Each pattern, with its place and the methods that it is used through."""
    sources = {path: path.read_text() for path in sorted(ROOT.rglob("*.py")) if "migrations" not in path.parts}
    for path, source in sources.items():
        if not re.search(r"^import re$", source, re.MULTILINE):
            continue
        place = path.relative_to(ROOT)
        names = vars(importlib.import_module(".".join([ROOT.name, *place.with_suffix("").parts])))
        for name, value in names.items():
            used = re.findall(rf"\b{name}\.(\w+)", source) or re.findall(rf"\.(\w+)\(.* in {name}", source)
            methods = set(used) & (ANCHORED | SCANNING)
            for pattern in _within(value) if name.isupper() and f"\n{name}" in source else ():
                yield f"{place} {name}", pattern, methods or {"search"}
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.Call) and (called := re.fullmatch(r"re\.(\w+)", ast.unparse(node.func))):
                try:
                    pattern = re.compile(eval(ast.unparse(node.args[0]), names))
                except (NameError, TypeError):
                    continue
                if called[1] in ANCHORED | SCANNING:
                    yield f"{place}:{node.lineno}", pattern, {called[1]}


def _within(value):
    if isinstance(value, re.Pattern):
        yield value
    elif isinstance(value, dict | list | tuple):
        for each in [*value, *value.values()] if isinstance(value, dict) else value:
            yield from _within(each)


def _walk(nodes, before, repeats, state):
    """A text that the nodes match. Notes each repeat's text, with what leads up to it."""
    text = ""
    for kind, argument in nodes:
        if kind is _constants.LITERAL:
            text += chr(argument)
        elif kind in (_constants.IN, _constants.NOT_LITERAL, _constants.ANY):
            text += _members(kind, argument, state)[:1]
        elif kind is _constants.BRANCH:
            text += [_walk(each, before + text, repeats, state) for each in argument[1]][0]  # noqa: RUF015
        elif kind is _constants.SUBPATTERN:
            text += _walk(argument[3], before + text, repeats, state)
        elif kind is _constants.ATOMIC_GROUP:
            text += _walk(argument, before + text, repeats, state)
        elif kind in (_constants.ASSERT, _constants.ASSERT_NOT):
            _walk(argument[1], before + text, repeats, state)
        elif kind.name.endswith("_REPEAT"):
            least, most, inner = argument
            body = _walk(inner, before + text, repeats, state)
            if most > 100:
                is_set = len(inner) == 1 and inner[0][0] in (_constants.IN, _constants.NOT_LITERAL, _constants.ANY)
                repeats |= {(before + text, each) for each in (_members(*inner[0], state) if is_set else [body])}
            text += body * least
    return text


def _members(kind, argument, state):
    one = _compiler.compile(_parser.SubPattern(state, [(kind, argument)]))
    return "".join(filter(one.match, CHARACTERS)) or "".join(filter(one.match, map(chr, range(0x3000))))[:2]


def attacks(pattern):
    """A start, a part to repeat, and an end."""
    source = pattern.pattern if isinstance(pattern.pattern, str) else pattern.pattern.decode()
    tree, repeats = _parser.parse(source, pattern.flags & ~re.UNICODE), set()
    _walk(tree, "", repeats, tree.state)
    for before, body in sorted(repeats):
        for start, part in {(before, body), ("", before + body), ("", f"{before}{body} "), (before, before + body)}:
            yield from ((start, part, end) for end in ("\0", "\n;!") if part)
    words = sorted(set(re.findall(r"[a-z]{2,}", re.sub(r"\\.|\(\?P<\w+>", " ", source))))[:30]
    for before in sorted({before for before, _ in repeats})[:10]:
        yield from ((before, f" {word} ", "\n;!") for word in words)


def seconds(pattern, method, attack, size):
    start, part, end = attack
    text = start + part * (size // len(part)) + end
    run = getattr(pattern, method if method in {*ANCHORED, "search"} else "findall")
    began = time.process_time()
    signal.setitimer(signal.ITIMER_VIRTUAL, SECONDS)
    try:
        run(text if isinstance(pattern.pattern, str) else text.encode())
    except TimeoutError:
        return float("inf")
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    return time.process_time() - began


def superlinear(pattern, methods):
    for method in methods:
        for attack in attacks(pattern):
            if (small := seconds(pattern, method, attack, SMALL)) > 0.0004:
                large = seconds(pattern, method, attack, LARGE)
                if large >= max(2.5 * small * LARGE / SMALL, 0.01):
                    return f"{method} of {attack}: {large:.3f} s"
    return None


def _interrupt(*_):
    raise TimeoutError


if __name__ == "__main__":
    signal.signal(signal.SIGVTALRM, _interrupt)
    for place, pattern, methods in patterns():
        if place.startswith(tuple(sys.argv[1:]) or "") and (found := superlinear(pattern, methods)):
            print(place, found, flush=True)
