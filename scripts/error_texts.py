"""Finds the error messages in the source, so that no call site has to mark them.

f"{host} sent nothing for {seconds:g} s." becomes the template "{0} sent nothing for {1} s.".
"""

import ast
import itertools
from collections.abc import Iterator

# Besides the exceptions, these take a message or a part of one. So do arguments with these keywords.
REPORTERS = ("fail", "_fail", "RequestFailed", "TranscriptFailed", "explain", "_request", "decode_text")
KEYWORDS = ("message", "problem")


def error_texts(source: str, exceptions: set[str]) -> Iterator[str]:
    """`exceptions` are the names of AgentError and its subclasses."""
    module = ast.parse(source)
    for scope in (module, *_functions(module)):
        for message in _messages(scope, exceptions):
            yield from filter(None, _templates(message, scope, module))


def exception_names(sources: list[str]) -> set[str]:
    classes = [
        node for text in sources for node in ast.walk(ast.parse(text)) if isinstance(node, ast.ClassDef)
    ]
    names = {"AgentError"}
    while more := {c.name for c in classes if names & set(map(_name_of, c.bases))} - names:
        names |= more
    return names


def _messages(scope: ast.AST, exceptions: set[str]) -> Iterator[ast.expr]:
    for node in ast.walk(scope):
        if isinstance(node, ast.Call):
            if _name_of(node.func) in (*exceptions, *REPORTERS):
                yield from node.args
            yield from (keyword.value for keyword in node.keywords if keyword.arg in KEYWORDS)
        elif isinstance(node, ast.FunctionDef) and node.name == "explain":
            yield from _returned(node)


def _templates(node: ast.expr, scope: ast.AST, module: ast.Module) -> Iterator[str]:
    """Every text that `node` can be, following the names and functions of its own module."""
    match node:
        case ast.Constant(str(text)):
            yield text
        case ast.JoinedStr(parts):
            number = itertools.count()
            yield "".join(
                str(p.value) if isinstance(p, ast.Constant) else f"{{{next(number)}}}" for p in parts
            )
            for part in parts:  # a constant inside a sentence, such as a host, is not translated
                if isinstance(part, ast.FormattedValue) and not _name_of(part.value).isupper():
                    yield from _templates(part.value, scope, module)
        case ast.IfExp(body=first, orelse=second) | ast.BoolOp(values=[first, second]):
            yield from _templates(first, scope, module)
            yield from _templates(second, scope, module)
        case ast.Name(name) if name.isupper() or scope is not module:
            for value in _assigned(name, module if name.isupper() else scope):
                yield from _templates(value, module, module)
        case ast.Call(callee):
            for function in _functions(module):
                if function.name == _name_of(callee) and function is not scope:
                    for value in _returned(function):
                        yield from _templates(value, function, module)


def _functions(module: ast.Module) -> list[ast.FunctionDef | ast.AsyncFunctionDef]:
    return [node for node in ast.walk(module) if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)]


def _assigned(name: str, scope: ast.AST) -> list[ast.expr]:
    return [n.value for n in ast.walk(scope) if isinstance(n, ast.Assign) and _name_of(n.targets[0]) == name]


def _returned(function: ast.AST) -> list[ast.expr]:
    return [node.value for node in ast.walk(function) if isinstance(node, ast.Return) and node.value]


def _name_of(node: ast.expr) -> str:
    return node.id if isinstance(node, ast.Name) else node.attr if isinstance(node, ast.Attribute) else ""
