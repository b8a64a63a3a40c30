"""Works out a sum in fractions, and words the result."""

import ast
import operator
import re
from collections.abc import Callable, Sequence
from decimal import Context, Decimal
from fractions import Fraction

from agent.personas.sums.formula import LAST, LONGEST, formulas_in
from agent.personas.sums.numerals import NUMBER, with_numerals
from agent.text.chat import Message

LARGEST = 10**21  # of a result
MOST_BITS = 10_000  # of a step on the way to it
MOST_MESSAGES = 40  # that are read again to find the last result
_EXACT = {"en": "That is {}.", "zh": "等于{}。"}
_ROUNDED = {"en": "That is about {}.", "zh": "约等于{}。"}
_MINUS = {"en": "minus ", "zh": "负"}
_BY_ZERO = {"en": "That has no answer: you cannot divide by zero.", "zh": "这没有答案：不能除以零。"}
_NOT_REAL = {"en": "That has no answer among the real numbers.", "zh": "这在实数范围内没有答案。"}
_TOO_LONG = {"en": "That number has too many digits to say.", "zh": "这个数的位数太多，读不出来。"}


def answer_sum(messages: Sequence[Message], language: str) -> str | None:
    """None if the last message is not a sum. "That" is the last result, or the last reply's one number."""
    last: Fraction | None = None
    answer = None
    for message in messages[-MOST_MESSAGES:]:
        if message.example:
            continue
        if message.role == "user":
            answer, last = _answer(message.text, last, language)
        elif message.role == "assistant" and not answer:
            last = _number_in(message.text, last)
    return answer


def _answer(said: str, last: Fraction | None, language: str) -> tuple[str | None, Fraction | None]:
    result = last
    try:
        for formula in (formulas := formulas_in(said)):
            result = _value(formula, result)
        return (_worded(result, language) if formulas and result is not None else None), result
    except SyntaxError:
        return None, last
    except ZeroDivisionError:
        return _BY_ZERO[language], last
    except OverflowError:
        return _TOO_LONG[language], last
    except ArithmeticError:
        return _NOT_REAL[language], last


def _number_in(reply: str, last: Fraction | None) -> Fraction | None:
    """A reply with no number keeps the last result. "One" is not counted, since it is often no number."""
    text = with_numerals(
        re.sub(
            r"\bone\b(?! \w+(?:red|and|ion)\b)|一(?![十百千万亿])",
            "",
            reply[:LONGEST].casefold().replace("ty-", "ty "),
        )
    )
    numbers = set(re.findall(rf"-?{NUMBER}", text.replace("minus ", "-")))
    return last if not numbers else Fraction(*numbers) if len(numbers) == 1 else None


def _value(formula: str, last: Fraction | None) -> Fraction:
    """Python's parser gives the precedence, and nothing is run. Numbers go in as names, to stay exact."""
    values = {} if last is None else {LAST: last}

    def named(number: re.Match[str]) -> str:
        values[name := f"n{len(values)}"] = Fraction(number[0])
        return f" {name} "

    def value_of(node: ast.expr) -> Fraction:
        match node:
            case ast.Name(name) if name in values:
                return values[name]
            case ast.UnaryOp(ast.USub(), operand):
                return -value_of(operand)
            case ast.BinOp(left, operation, right) if type(operation) in _OPERATIONS:
                return _OPERATIONS[type(operation)](value_of(left), value_of(right))
        raise SyntaxError(formula)

    return value_of(ast.parse(re.sub(NUMBER, named, formula).replace("^", "**").strip(), mode="eval").body)


def _power(base: Fraction, exponent: Fraction) -> Fraction:
    if max(abs(base.numerator), base.denominator).bit_length() * abs(exponent) > MOST_BITS:
        raise OverflowError
    if exponent.denominator == 1:
        return base**exponent.numerator
    if base < 0 and exponent.denominator % 2 == 0:
        raise ArithmeticError
    # Ten more digits are worked out than kept, so that the cube root of 27 is exactly 3.
    wide = Context(prec=50)
    root = wide.power(wide.divide(*abs(base).as_integer_ratio()), wide.divide(1, exponent.denominator))
    return _power(
        Fraction(Context(prec=40).plus(root)) * (-1 if base < 0 else 1), Fraction(exponent.numerator)
    )


_OPERATIONS: dict[type, Callable[[Fraction, Fraction], Fraction]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: _power,
    ast.MatMult: lambda base, degree: _power(base, 1 / degree),
}


def _worded(value: Fraction, language: str) -> str:
    size = abs(value)
    if size >= LARGEST or 0 < size * LARGEST < 1 or size.denominator.bit_length() > MOST_BITS:
        raise OverflowError
    exact = (size * 10**8).denominator == 1
    digits = 30 if exact else 4 + (len(str(int(size))) if size >= 1 else 0)
    context = Context(prec=digits)
    number: Decimal = context.divide(*size.as_integer_ratio()).normalize(context)
    written = f"{number:,f}" if size >= 10_000 and language == "en" else f"{number:f}"
    return (_EXACT if exact else _ROUNDED)[language].format(_MINUS[language] * (value < 0) + written)
