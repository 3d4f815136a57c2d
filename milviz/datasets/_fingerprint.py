"""Tells two of the user's functions apart where their names cannot, without calling them."""

import dis
import hashlib
import sys
from functools import partial
from types import CodeType, FunctionType, MethodType
from typing import Any

import numpy as np

PYTHON = f"{sys.version_info.major}.{sys.version_info.minor}"
_DEEPEST = 8  # closures and objects may refer to themselves


def fingerprint(function: Any) -> str:
    return hashlib.sha256(repr(_contents(function, 0)).encode()).hexdigest()[:16]


def _contents(value: Any, depth: int) -> Any:
    """Plain values as they are, and anything else as the plain values that it holds."""
    if isinstance(value, str | bytes | int | float | slice | np.generic | None):
        return value
    if isinstance(value, np.ndarray):
        return value.shape, value.flat[:100].tolist()
    if isinstance(value, set | frozenset):
        return sorted(map(str, value))
    return [_contents(part, depth + 1) for part in _parts(value)] if depth < _DEEPEST else []


def _parts(value: Any) -> list[Any]:
    if isinstance(value, list | tuple):
        return list(value)
    if isinstance(value, dict):
        return list(value.items())
    if isinstance(value, partial):
        return [value.func, value.args, value.keywords]
    if isinstance(value, MethodType):
        return [value.__self__]  # the method itself may be a library's, which upgrades change
    if isinstance(value, FunctionType):
        closure = [cell.cell_contents for cell in value.__closure__ or ()]
        return [value.__code__, value.__defaults__, value.__kwdefaults__, closure]
    if isinstance(value, CodeType):
        return [_operand(value, instruction) for instruction in _telling_instructions(value)]
    settings = getattr(value, "__dict__", {}).items()
    plain = [(k, v) for k, v in settings if isinstance(v, str | int | float) and k[0] != "_"]
    return [getattr(value, "__name__", type(value).__name__), *plain]


def _telling_instructions(code: CodeType) -> list[dis.Instruction]:
    """Names, constants and operators. The rest differs between a script and a notebook."""
    return [
        instruction
        for instruction in dis.get_instructions(code)
        if instruction.opcode in (*dis.hasname, *dis.hasconst)
        or instruction.opname.startswith(("BINARY", "COMPARE", "UNARY"))
    ]


def _operand(code: CodeType, instruction: dis.Instruction) -> Any:
    if instruction.opcode in dis.hasconst:
        return code.co_consts[instruction.arg or 0]
    return instruction.opname if instruction.argval is None else instruction.argval
