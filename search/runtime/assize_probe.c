/* Records the trace of an instrumented program and, under ASSIZE_SERVE, runs it once for each request by forking.
 * It is C90 and C++ at once, since it is built with the program's own flags. docs/coverage.md has the formats. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include "assize_probe.h"
#include <fcntl.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

/* A program may well have a `read`, a `kill` or a `fork` of its own, so the calls with such names are made by others. */
#ifdef __cplusplus
extern "C"
#endif
pid_t __fork(void);
#define OPEN(path, flags, mode) (int)syscall(SYS_openat, AT_FDCWD, path, flags, mode)
#define CLOSE(file) syscall(SYS_close, file)

enum { NOT_TAKEN, TAKEN, MARK, WHOLE, REAL, TEXT };
enum { FINISHED, FAILED, TIMED_OUT };
enum { MOST_VALUES = 200, SITES = 1 << 16 };
enum { TRACE_BYTES = 1 << 20, TEXT_BYTES = 64, OUTPUT_BYTES = 8 << 20, REPLY_OUTPUT_BYTES = 1 << 16 };

struct trace {
    uint32_t length;
    unsigned char records[TRACE_BYTES];
};

/* Shared with the server, so that it outlives a crash. Null where nobody listens. */
static struct trace *trace;
static uint16_t hits[2 * SITES];
static unsigned most_hits, last_site;
static int focused = -1, depth;

static void record(unsigned site, unsigned kind, const void *payload, unsigned length) {
    uint32_t head = site << 3 | kind, start;
    uint16_t *count = &hits[2 * site + (kind == TAKEN)];
    if (*count >= most_hits || (kind <= MARK ? depth > 1 : *count >= MOST_VALUES)) return;
    ++*count;
    if (site > last_site) last_site = site;
    if (trace->length > TRACE_BYTES) return;
    start = __atomic_fetch_add(&trace->length, 4 + length, __ATOMIC_RELAXED);
    if (start + 4 + length > TRACE_BYTES) return;
    memcpy(trace->records + start, &head, 4);
    memcpy(trace->records + start + 4, payload, length);
}

int assize_record_decision(unsigned site, int taken) {
    record(site, taken ? TAKEN : NOT_TAKEN, "", 0);
    return taken;
}

void assize_mark(unsigned site) { record(site, MARK, "", 0); }
void assize_record_whole(unsigned site, long value) { record(site, WHOLE, &value, 8); }
void assize_record_real(unsigned site, double value) { record(site, REAL, &value, 8); }

void assize_record_text(unsigned site, const char *text, unsigned long length) {
    char payload[1 + TEXT_BYTES];
    if (length > TEXT_BYTES) length = TEXT_BYTES;
    payload[0] = (char)length;
    memcpy(payload + 1, text, length);
    record(site, TEXT, payload, 1 + length);
}

const char *assize_text(unsigned site, const char *text) {
    assize_record_text(site, text, strnlen(text, TEXT_BYTES));
    return text;
}

/* The trace starts again, and from here on leaves out the decisions of the function's calls to itself. */
void assize_focus(int function) {
    focused = function;
    memset(hits, 0, 2 * (last_site + 1) * sizeof *hits);
    if (trace) trace->length = 0;
}

int assize_enter(int function) {
    depth += function == focused;
    return function == focused;
}

void assize_leave(const int *entered) { depth -= *entered; }

static void need(int holds) {
    if (!holds) _exit(1);
}

static void *mapped(size_t bytes, int sharing) {
    void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, sharing | MAP_ANONYMOUS, -1, 0);
    need(memory != MAP_FAILED);
    return memory;
}

static void read_whole(int from, void *into, size_t length) {
    ssize_t count;
    for (; length; length -= count, into = (char *)into + count) need((count = syscall(SYS_read, from, into, length)) > 0);
}

static void start_timer(__itimer_which_t clock, long milliseconds) {
    struct itimerval timer;
    memset(&timer, 0, sizeof timer);
    timer.it_value.tv_sec = milliseconds / 1000;
    timer.it_value.tv_usec = milliseconds % 1000 * 1000;
    setitimer(clock, &timer, NULL);
}

/* Returns in each child, which then runs the program from its static initialisers on. */
static void serve(const char *scratch) {
    const struct rlimit output_limit = {OUTPUT_BYTES, OUTPUT_BYTES};
    const int requests = syscall(SYS_dup, 0), replies = syscall(SYS_dup, 1);
    char *buffer = (char *)mapped(REPLY_OUTPUT_BYTES, MAP_PRIVATE);
    struct stat clean, now;
    int stream;
    for (stream = 0; stream < 3; stream++) {
        int file = stream < 2 ? OPEN(scratch, O_TMPFILE | O_RDWR, 0600) : OPEN("/dev/null", O_WRONLY, 0);
        need(dup2(file, stream) == stream && CLOSE(file) == 0);
    }
    trace = (struct trace *)mapped(sizeof *trace, MAP_SHARED);
    need(fstatat(AT_FDCWD, scratch, &clean, 0) == 0);
    for (;;) {
        struct { uint32_t input_length, milliseconds, most_hits; } request;
        struct { uint32_t ending, is_spoilt, output_length, trace_length; } reply;
        struct iovec parts[3];
        ssize_t done, count;
        pid_t child;
        int status;
        read_whole(requests, &request, sizeof request);
        need(ftruncate(0, request.input_length) == 0 && ftruncate(1, 0) == 0);
        for (done = 0; done < (ssize_t)request.input_length; done += count) {
            count = request.input_length - done < REPLY_OUTPUT_BYTES ? request.input_length - done : +REPLY_OUTPUT_BYTES;
            read_whole(requests, buffer, count);
            need(pwrite(0, buffer, count, done) == count);
        }
        need(lseek(0, 0, SEEK_SET) == 0 && lseek(1, 0, SEEK_SET) == 0);
        trace->length = 0;
        need((child = __fork()) >= 0);
        if (child == 0) {
            need(CLOSE(requests) == 0 && CLOSE(replies) == 0 && setpgid(0, 0) == 0);
            need(setrlimit(RLIMIT_FSIZE, &output_limit) == 0);
            start_timer(ITIMER_PROF, request.milliseconds);
            start_timer(ITIMER_REAL, 2L * request.milliseconds + 200);
            most_hits = request.most_hits;
            return;
        }
        need(waitpid(child, &status, 0) == child);
        syscall(SYS_kill, -child, SIGKILL);
        reply.ending = status == 0 ? FINISHED : FAILED;
        if (WIFSIGNALED(status) && (WTERMSIG(status) == SIGPROF || WTERMSIG(status) == SIGALRM)) reply.ending = TIMED_OUT;
        /* A file left behind would be state for the next run. In tmpfs, a folder grows with each entry. */
        reply.is_spoilt = fstatat(AT_FDCWD, scratch, &now, 0) != 0 || now.st_size != clean.st_size;
        need((count = pread(1, buffer, REPLY_OUTPUT_BYTES, 0)) >= 0);
        reply.output_length = count;
        reply.trace_length = trace->length < TRACE_BYTES ? trace->length : +TRACE_BYTES;
        parts[0].iov_base = &reply, parts[0].iov_len = sizeof reply;
        parts[1].iov_base = buffer, parts[1].iov_len = reply.output_length;
        parts[2].iov_base = trace->records, parts[2].iov_len = reply.trace_length;
        need(writev(replies, parts, 3) == (ssize_t)(sizeof reply + reply.output_length + reply.trace_length));
    }
}

#ifdef ASSIZE_MPI
#include "assize_mpi.h"
#endif

__attribute__((constructor(101))) static void start(void) {
    const char *scratch = getenv("ASSIZE_SERVE");
    if (scratch) serve(scratch);
#ifdef ASSIZE_MPI
    if (getenv("ASSIZE_TRACES")) trace_to_file(getenv("ASSIZE_TRACES"));
#endif
}
