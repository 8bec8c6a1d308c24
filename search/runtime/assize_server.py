"""Runs an instrumented program once for each request, by forking. docs/coverage.md has the protocol."""

import atexit
import contextlib
import gc
import glob
import importlib
import os
import resource
import signal
import struct
import sys
import types
from typing import NoReturn

import assize_probe as probe

FINISHED, FAILED, TIMED_OUT = range(3)
OUTPUT_BYTES, REPLY_OUTPUT_BYTES = 8 << 20, 1 << 16
REQUEST, REPLY = struct.Struct("<III"), struct.Struct("<IIII")
# These hold nothing of the program's, and each would take longer to load than a run takes.
PRELOADED = "bisect collections dataclasses decimal fractions functools heapq itertools json math random re string typing"


def run(code: types.CodeType, milliseconds: int) -> NoReturn:
    """Does what the interpreter does with a script, but for its slow farewell."""
    status = 1
    try:
        signal.setitimer(signal.ITIMER_PROF, milliseconds / 1000)
        signal.setitimer(signal.ITIMER_REAL, milliseconds / 500 + 0.2)
        main = sys.modules["__main__"] = types.ModuleType("__main__")
        main.__file__ = sys.argv[0] = code.co_filename
        try:
            exec(code, vars(main))
            code_of_exit = None
        except SystemExit as request:
            code_of_exit = request.code
        if threading := sys.modules.get("threading"):
            threading._shutdown()
        atexit._run_exitfuncs()
        # A file that the program opened on its output is flushed when it is dropped.
        vars(main).clear()
        if not sys.stdout.closed:
            sys.stdout.flush()
        status = int(bool(code_of_exit))
    finally:
        os._exit(status)


def serve(scratch: str, path: str) -> None:
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    for stream in 0, 1, 2:
        name = f"{scratch}/{stream}" if stream < 2 else os.devnull
        file = os.open(name, os.O_CREAT | os.O_RDWR, 0o600)
        if stream < 2:
            os.unlink(name)
        os.dup2(file, stream)
        os.close(file)
    resource.setrlimit(resource.RLIMIT_FSIZE, (OUTPUT_BYTES, OUTPUT_BYTES))
    code, folder = probe.compiled(path), os.path.dirname(path)
    sys.path.insert(0, folder)
    names = {name for file in glob.glob(f"{folder}/*.py") if file != __file__ for name in probe.compiled(file).co_names}
    for name in names.intersection(PRELOADED.split()):
        if not os.path.exists(f"{folder}/{name}.py"):
            importlib.import_module(name)
    # The collector would touch, and so copy, every page in each child.
    getattr(gc, "freeze", gc.collect)()
    gone = contextlib.suppress(ProcessLookupError)
    while head := requests.read(REQUEST.size):
        length, milliseconds, probe.most_hits = REQUEST.unpack(head)
        for stream in 0, 1:
            os.ftruncate(stream, 0)
            os.lseek(stream, 0, os.SEEK_SET)
        os.pwrite(0, requests.read(length), 0)
        probe.restart()
        child = os.fork()
        if child == 0:
            os.close(requests.fileno())
            os.close(replies.fileno())
            os.setpgid(0, 0)
            run(code, milliseconds)
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        with gone:
            os.killpg(child, signal.SIGKILL)
        ending = {0: FINISHED, -signal.SIGPROF: TIMED_OUT, -signal.SIGALRM: TIMED_OUT}.get(status, FAILED)
        output, trace = os.pread(1, REPLY_OUTPUT_BYTES, 0), probe.trace[4 : 4 + probe.HEAD.unpack_from(probe.trace)[0]]
        # A file left behind would be state for the next run.
        replies.write(REPLY.pack(ending, bool(os.listdir(scratch)), len(output), len(trace)) + output + trace)
        replies.flush()


serve(os.environ["ASSIZE_SERVE"], os.path.join(os.path.dirname(__file__), os.environ["ASSIZE_MAIN"]))
