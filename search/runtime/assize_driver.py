"""Calls one function, with the arguments on standard input, and prints its result as JSON."""

import json
import sys
import types
from collections.abc import Iterator
from typing import Any

import assize_probe as probe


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


def main() -> None:
    file, owner_name, name, named, values = sys.stdin.read().split("\n")
    names, words = named.split(), iter(values.split())
    arguments = [read(words) for _ in range(int(next(words)))]
    path = f"{__file__.rpartition('/')[0]}/{file}"
    sys.path.insert(0, path.rpartition("/")[0])
    module = sys.modules["assize_subject"] = types.ModuleType("assize_subject")
    module.__file__ = path
    try:
        exec(probe.compiled(path), vars(module))
    except (Exception, SystemExit):
        # A script goes on to read its input, and there is none. Its functions are defined by then.
        if (owner_name or name) not in vars(module):
            raise

    owner = getattr(module, owner_name) if owner_name else module
    subject = owner() if owner_name and isinstance(vars(owner)[name], types.FunctionType) else owner
    function = probe.focus(getattr(subject, name))
    setattr(subject, name, function)
    sys.stdout.write("\x1d")
    first_named = len(arguments) - len(names)
    result = function(*arguments[:first_named], **dict(zip(names, arguments[first_named:])))
    lists = [argument for argument in arguments if isinstance(argument, list)]
    if isinstance(result, types.GeneratorType):
        result = list(result)
    elif result is None and lists:
        result = lists[0] if len(lists) == 1 else lists
    sys.stdout.write("\n\x1e" + json.dumps(result, default=plain, skipkeys=True))


main()
