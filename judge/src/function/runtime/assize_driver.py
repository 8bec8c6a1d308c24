"""Calls one function, with the arguments on standard input, and prints its result as JSON."""

import contextlib
import json
import sys
import types
from collections.abc import Iterator
from typing import Any

# An instrumented program has it, and its server has compiled the sources through it already.
probe = sys.modules.get("assize_probe")


def compiled(path: str) -> Any:
    if probe:
        return probe.compiled(path)
    with open(path, "rb") as source:
        return compile(source.read(), path, "exec")


def read(words: Iterator[str]) -> Any:
    kind, word = next(words), next(words)
    if kind in "sa":
        items = [read(words) for _ in range(int(word))]
        return "".join(items) if kind == "s" else items
    if kind == "f":
        return float(word)
    return chr(int(word)) if kind == "c" else word == "1" if kind == "b" else int(word)


def plain(value: object) -> object:
    """For what JSON lacks. An address, or the order of a set, would differ from run to run."""
    if isinstance(value, (set, frozenset)):
        return sorted(value, key=repr)
    return type(value).__name__ if " at 0x" in repr(value) else repr(value)


def exact(digits: str) -> object:
    """Most readers of JSON would round a longer integer."""
    return int(digits) if len(digits) < 19 else digits


def load(path: str, namespace: dict[str, Any]) -> None:
    try:
        exec(compiled(path), namespace)
    except (Exception, SystemExit) as stop:
        # A script goes on to read its input, and there is none. What it defines further down is still wanted.
        import ast

        line = stop.__traceback__.tb_next.tb_lineno if stop.__traceback__ and stop.__traceback__.tb_next else 0
        wanted = ast.FunctionDef, ast.ClassDef, ast.Import, ast.ImportFrom, ast.Assign
        with open(path, "rb") as source:
            rest = [it for it in ast.parse(source.read()).body if it.lineno > line and isinstance(it, wanted)]
        for statement in rest:
            with contextlib.suppress(Exception):
                exec(compile(ast.Module([statement], []), path, "exec"), namespace)


def main() -> None:
    file, owner_name, name, named, gives, values = sys.stdin.read().split("\n")
    names, words = named.split(), iter(values.split())
    arguments = [read(words) for _ in range(int(next(words)))]
    module = sys.modules["assize_subject"] = types.ModuleType("assize_subject")
    module.__file__ = f"{__file__.rpartition('/')[0]}/{file}"
    module.__package__ = file.rpartition("/")[0].replace("/", ".")
    sys.path.insert(0, module.__file__.rpartition("/")[0])
    load(module.__file__, vars(module))

    owner: Any = getattr(module, owner_name) if owner_name else module
    is_bound = not owner_name or isinstance(vars(owner)[name], (staticmethod, classmethod))
    function = getattr(owner if is_bound else owner(), name)
    if probe:
        probe.focus(name)
    sys.stdout.write("\x1d")
    first_named = len(arguments) - len(names)
    result = function(*arguments[:first_named], **dict(zip(names, arguments[first_named:])))
    lists = [argument for argument in arguments if isinstance(argument, list)]
    if isinstance(result, types.GeneratorType):
        result = list(result)
    elif gives == "nothing" and lists:
        result = lists[0] if len(lists) == 1 else lists
    text = json.dumps(result, default=plain, skipkeys=True)
    sys.stdout.write("\n\x1e" + (text if len(text) < 19 else json.dumps(json.loads(text, parse_int=exact))))


main()
