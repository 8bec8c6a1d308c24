"""Runs an instrumented program once for each request, by forking. docs/coverage.md has the protocol."""

import contextlib
import glob
import os
import signal
import struct

import assize_probe as probe
import assize_warm as warm

FINISHED, FAILED, TIMED_OUT = range(3)
OUTPUT_BYTES, REPLY_OUTPUT_BYTES = 8 << 20, 1 << 16
REQUEST, REPLY = struct.Struct("<III"), struct.Struct("<IIII")


def serve(scratch: str, path: str) -> None:
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    warm.put_streams_in_files(scratch, OUTPUT_BYTES)
    code, folder = probe.compiled(path), os.path.dirname(path)
    files = set(glob.glob(f"{folder}/*.py")) - {__file__, warm.__file__}
    warm.preload({name for file in files for name in probe.compiled(file).co_names}, folder)
    gone = contextlib.suppress(ProcessLookupError)
    while head := requests.read(REQUEST.size):
        length, milliseconds, probe.most_hits = REQUEST.unpack(head)
        warm.reset_streams(requests.read(length))
        probe.restart()
        child = os.fork()
        if child == 0:
            os.close(requests.fileno())
            os.close(replies.fileno())
            os.setpgid(0, 0)
            warm.run(code, milliseconds, 2 * milliseconds + 200)
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        with gone:
            os.killpg(child, signal.SIGKILL)
        ending = {0: FINISHED, -signal.SIGPROF: TIMED_OUT, -signal.SIGALRM: TIMED_OUT}.get(status, FAILED)
        output, trace = os.pread(1, REPLY_OUTPUT_BYTES, 0), probe.trace[4 : 4 + probe.HEAD.unpack_from(probe.trace)[0]]
        # A file left behind would be state for the next run.
        replies.write(REPLY.pack(ending, bool(os.listdir(scratch)), len(output), len(trace)) + output + trace)
        replies.flush()


serve(os.environ["ASSIZE_SERVE"], os.path.join(os.path.dirname(__file__), os.environ["ASSIZE_MAIN"]))
