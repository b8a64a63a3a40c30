"""Arithmetic and comparisons over a run's figures, such as `off.gap_ms - gap_ms`. Nothing is executed."""

import ast
import math
import operator
from collections.abc import Callable, Collection, Mapping
from difflib import get_close_matches
from typing import Any

from agent.errors import AgentError, Phrase

LONGEST = 200
_OPERATORS: dict[type[ast.AST], Callable[[Any, Any], Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
}
_FUNCTIONS: dict[str, Callable[..., Any]] = {"min": min, "max": max}

Values = Mapping[str, Any]
_Compiled = Callable[[Values], Any]


class Formula:
    def __init__(self, source: str, known: Collection[str]) -> None:
        self.names: set[str] = set()
        self._known = known
        if len(source) > LONGEST:
            raise AgentError("has a formula of more than %(most)s characters", most=LONGEST)
        try:
            self._compiled = self._compile(ast.parse(source.strip(), mode="eval").body)
        except (SyntaxError, ValueError):
            raise AgentError("has %(given)s, which is not a formula", given=repr(source[:60])) from None

    def value(self, values: Values) -> Any:
        """None if it needs a figure that this run lacks, or divides by zero."""
        try:
            value = self._compiled(values)
        except (TypeError, ArithmeticError):
            return None
        return None if isinstance(value, float) and not math.isfinite(value) else value

    def _compile(self, node: ast.expr) -> _Compiled:
        match node:
            case ast.Constant(value=int() | float() | str() as constant):
                return lambda _: constant
            case ast.Name() | ast.Attribute(value=ast.Name()):
                name = self._figure(ast.unparse(node))
                return lambda values: _present(values.get(name))
            case ast.BinOp(left, sign, right) if type(sign) in _OPERATORS:
                calculate = _OPERATORS[type(sign)]
                return self._call(lambda a, b: calculate(_number(a), _number(b)), [left, right])
            case ast.Compare(left, [comparison], [right]) if type(comparison) in _OPERATORS:
                return self._call(_OPERATORS[type(comparison)], [left, right])
            case ast.UnaryOp(ast.Not(), operand):
                return self._call(operator.not_, [operand])
            case ast.UnaryOp(ast.USub(), operand):
                return self._call(lambda value: -_number(value), [operand])
            case ast.BoolOp(connective, operands):
                combine = all if isinstance(connective, ast.And) else any
                parts = [self._compile(operand) for operand in operands]
                return lambda values: combine(part(values) for part in parts)
            case ast.Call(ast.Name(function), [_, _, *_] as arguments, []) if function in _FUNCTIONS:
                return self._call(_FUNCTIONS[function], arguments)
        raise AgentError(
            "has %(given)s, but a formula may only use figures, + - * /, single comparisons, and, or, "
            "not, min and max",
            given=repr(ast.unparse(node)[:60]),
        )

    def _call(self, function: Callable[..., Any], nodes: list[ast.expr]) -> _Compiled:
        arguments = [self._compile(node) for node in nodes]
        return lambda values: function(*(argument(values) for argument in arguments))

    def _figure(self, name: str) -> str:
        if name not in self._known:
            nearest = get_close_matches(name, self._known, 1)
            hint = Phrase(". The nearest is %(name)s", name=nearest[0]) if nearest else ""
            raise AgentError("names %(name)s, which is not a figure%(hint)s", name=repr(name[:40]), hint=hint)
        self.names.add(name)
        return name


def _present(value: Any) -> Any:
    if value is None:
        raise TypeError
    return value


def _number(value: Any) -> float:
    """Refuses text, because multiplying it could make a string of any length."""
    if not isinstance(value, int | float):
        raise TypeError
    return float(value)
