"""Functions with every kind of parameter."""
from __future__ import annotations

calls = 0


def mixed(x: float, flag: bool, *, letter: str):
    if 1.4999 < x * 2 <= 1.5:
        return 1
    elif flag and letter == "q":
        return 2
    return 0


class Solution:
    def greet(self, name):
        if name.lower() == "open sesame":
            return "welcome"
        if len(name) == 5 and name[0] == '"':
            return "quoted"


def clamp(values):
    for index, value in enumerate(values):
        if value == 4321: values[index] = sum(0 for _ in values if value)


def arms(code):
    match code:
        case 404:
            return f"{code > 1=}"
        case 500 if code:
            return {2, 1}
        case 7 | 8:
            return float("nan")
        case _:
            return 0


def gcd(a, b): return a if b == 0 else gcd(b, a % b)


def counted(x):
    global calls
    calls += 1
    return -1 if calls > 1 else x > 5


def perilous(x):
    if x == 13:
        raise ValueError("unlucky")
    if x == 99:
        while True: pass
    return x


print("gcd of the top level:", gcd(4, 6))
