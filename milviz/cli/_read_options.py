"""The arguments of `datasets.read` as options of a command, and its advice in their terms."""

import argparse
import inspect
import re
from typing import Any

from milviz import datasets

_ARGUMENTS = {  # each with its annotation
    name: str(parameter.annotation)
    for name, parameter in inspect.signature(datasets.read).parameters.items()
    if parameter.kind == parameter.KEYWORD_ONLY and name != "like"
}
_POSITIONS = (
    """A whole number is a position. A name that is a number needs inner quotes: "'2024'"."""
)
_NUMBER = r"-?(?:0|[1-9]\d*)"
_ITEM = r"""'[^']*'|"[^"]*"|-?\d+(?:\.\d+)?"""
_ADVICE = re.compile(
    # The user's own text, in quotes, and calls in Python come first, so as to be passed over.
    rf"(?<!\w)'[^']*'|\w\([^()]*\)|\b({'|'.join(_ARGUMENTS)})="
    rf"(True|False|{_ITEM}|\[(?:(?:{_ITEM})(?:, )?)*\]|\.\.(?=\.$|\. [A-Z])|\.\.\.)?"
)


def add_read_options(parser: argparse.ArgumentParser) -> None:
    described = (inspect.getdoc(datasets.read) or "").rpartition("-----\n")[2].replace("`", "")
    described = described.partition("\nlike : ")[0]  # a command has no model to give
    described = re.sub(r"(?m)(?:^|(?<=, ))\w+(?=[\w, ]* : )", lambda m: _option(m[0]), described)
    parser.formatter_class = argparse.RawDescriptionHelpFormatter
    group = parser.add_argument_group("reading files", f"{described}\n\n{_POSITIONS}")
    for name, kind in _ARGUMENTS.items():
        how: dict[str, Any] = {"type": _value if re.search("int|object", kind) else _text}
        if kind.startswith("bool"):
            how = {"action": argparse.BooleanOptionalAction}
        elif "Iterable" in kind:
            how |= {"nargs": "+", "action": "extend"}
        group.add_argument(_option(name), **how)


def read_options(arguments: argparse.Namespace) -> dict[str, Any]:
    return {name: getattr(arguments, name) for name in _ARGUMENTS}


def in_our_words(message: object) -> str:
    """With ``ignore=['a', 2]`` as ``--ignore a 2``, ``header=False`` as ``--no-header``, ..."""

    def rewritten(match: re.Match[str]) -> str:
        name, value = match[1], match[2] or ""
        if not name:
            return match[0]
        words = map(_word, re.findall(_ITEM, value))
        return " ".join([_option(f"no_{name}" if value == "False" else name), *words])

    text = _ADVICE.sub(rewritten, str(message).replace(" to read()", ""))
    text = re.sub(r"aise (C|max_memory_gb)\.", r"aise \1 from Python.", text)
    return re.sub(r"\bn_(folds|repeats|jobs)\b", r"--\1", text).replace("random_state", "--seed")


def _option(name: str) -> str:
    return "--" + name.replace("_", "-")


def _text(word: str) -> str:
    return word[1:-1] if re.fullmatch("'.+'", word) else {r"\t": "\t"}.get(word, word)


def _value(word: str) -> str | int:
    return int(word) if re.fullmatch(_NUMBER, word) else _text(word)


def _word(literal: str) -> str:
    """What to type for a Python literal, in quotes that every shell understands."""
    if literal[0] not in "'\"":
        return literal
    text = literal[1:-1]
    if re.fullmatch(rf"{_NUMBER}|-.*", text):
        return f'''"'{text}'"'''
    return text if re.fullmatch(r"\w+", text) else f'"{text}"'
