"""Records the trace of an instrumented program. docs/coverage.md has the format."""

from __future__ import annotations

import functools
import mmap
import struct
import sys
import types
from collections.abc import Iterable, Iterator
from typing import TypeVar

Value = TypeVar("Value")
NOT_TAKEN, TAKEN, MARK, WHOLE, REAL, TEXT = range(6)
TRACE_BYTES, TEXT_BYTES, MOST_VALUES = 1 << 20, 64, 200
HEAD, WITH_WHOLE, WITH_REAL = struct.Struct("<I"), struct.Struct("<Iq"), struct.Struct("<Id")

# A length and then the records. It is shared with the server, so that it outlives a crash.
trace = mmap.mmap(-1, 4 + TRACE_BYTES)
most_hits = 0
_hits: dict[int, int] = {}
# The name of the function under test, and its first frame. Its calls to itself are left out of the trace.
_focused = ""
_outermost: types.FrameType | None = None


@functools.cache
def compiled(path: str) -> types.CodeType:
    """The server fills this cache before it forks."""
    with open(path, "rb") as source:
        return compile(source.read(), path, "exec")


def restart() -> None:
    _hits.clear()
    trace.seek(4)
    HEAD.pack_into(trace, 0, 0)


def _write(key: int, record: bytes) -> None:
    _hits[key] = _hits.get(key, 0) + 1
    if trace.tell() + len(record) <= 4 + TRACE_BYTES:
        trace.write(record)
        HEAD.pack_into(trace, 0, trace.tell() - 4)


def _step(head: int) -> None:
    global _outermost
    if _hits.get(head, 0) < most_hits:
        if _focused and (frame := sys._getframe(2)).f_code.co_name == _focused:
            _outermost = _outermost or frame
            if frame.f_code is _outermost.f_code and frame is not _outermost:
                return
        _write(head, HEAD.pack(head))


def decide(site: int, condition: object) -> bool:
    taken = bool(condition)
    _step(site << 3 | taken)
    return taken


def mark(site: int) -> bool:
    _step(site << 3 | MARK)
    return True


def select(site: int, subject: Value) -> Value:
    _step(site << 3 | MARK)
    return subject


def each(site: int, items: Iterable[Value]) -> Iterator[Value]:
    for item in items:
        _step(site << 3 | TAKEN)
        yield item
    _step(site << 3 | NOT_TAKEN)


def tap(site: int, operand: Value) -> Value:
    key = site << 3
    hits = _hits.get(key, 0)
    if hits < most_hits and hits < MOST_VALUES:
        if isinstance(operand, int) and -(1 << 63) <= operand < 1 << 63:
            _write(key, WITH_WHOLE.pack(key | WHOLE, operand))
        elif isinstance(operand, float) or isinstance(operand, int) and operand.bit_length() < 1000:
            _write(key, WITH_REAL.pack(key | REAL, operand))
        elif isinstance(operand, str):
            text = operand[:TEXT_BYTES].encode(errors="replace")[:TEXT_BYTES]
            _write(key, HEAD.pack(key | TEXT) + bytes([len(text)]) + text)
    return operand


def focus(name: str) -> None:
    global _focused
    _focused = name
    restart()
