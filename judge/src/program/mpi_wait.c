/* Built into every MPI program, to give it its input, to name a failing rank and to make waiting cheap.
 * Open MPI waits by spinning, and a waiting rank would use up the job's CPU time at a rate
 * that depends on the machine's cores. Here its yields become sleeps, of an eighth of the wait so far.
 * This is C90 and C++ at once, since it is built with the problem's flags. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <fcntl.h>
#include <mpi.h>
#include <sched.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

#define REPLACEABLE __attribute__((weak))
#ifdef __cplusplus
#define NEVER_THROWS __THROW
#else
#define NEVER_THROWS
#endif

enum { SPIN_NANOSECONDS = 100000, LONGEST_SLEEP_NANOSECONDS = 2000000 };

static __thread long last_traffic;
static __thread int is_polling;

/* The sandbox's /proc numbers processes otherwise than getppid does. */
static int parent_in_proc(void) {
    FILE *status = fopen("/proc/self/status", "r");
    char line[256];
    int parent = 0;
    if (status == NULL) return 0;
    while (fgets(line, sizeof line, status) != NULL && sscanf(line, "PPid: %d", &parent) != 1) {}
    fclose(status);
    return parent;
}

/* When mpirun passes a large input on, it may crash, or lose or repeat a part. So it passes none on, and the first
 * rank opens mpirun's own standard input. This runs before the program's own constructors, which may read. */
__attribute__((constructor(101))) static void open_input(void) {
    const char *rank = getenv("OMPI_COMM_WORLD_RANK");
    const int was_spawned = getenv("OMPI_PARENT_PORT") != NULL;
    char path[64];
    int input;
    if (rank == NULL || strcmp(rank, "0") != 0 || was_spawned || getenv("ASSIZE_HAS_INPUT") != NULL) return;
    setenv("ASSIZE_HAS_INPUT", "1", 1);
    sprintf(path, "/proc/%d/fd/0", parent_in_proc());
    /* Opening a pipe whose writer has ended would wait for ever. */
    input = open(path, O_RDONLY | O_NONBLOCK);
    if (input < 0 || fcntl(input, F_SETFL, 0) < 0 || dup2(input, STDIN_FILENO) < 0) {
        perror("The first rank cannot open its input");
        _exit(EXIT_FAILURE);
    }
    close(input);
}

static long now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000000000L + time.tv_nsec;
}

/* Open MPI moves every message with these two calls. */
static ssize_t traffic(long call, int file, const struct iovec *parts, int count) {
    const ssize_t moved = syscall(call, file, parts, count);
    if (moved > 0) last_traffic = now();
    return moved;
}

REPLACEABLE ssize_t readv(int file, const struct iovec *parts, int count) { return traffic(SYS_readv, file, parts, count); }
REPLACEABLE ssize_t writev(int file, const struct iovec *parts, int count) { return traffic(SYS_writev, file, parts, count); }

REPLACEABLE int sched_yield(void) NEVER_THROWS {
    const long waited = now() - last_traffic;
    struct timespec pause = {0, LONGEST_SLEEP_NANOSECONDS};
    if (is_polling || waited < SPIN_NANOSECONDS) return (int)syscall(SYS_sched_yield);
    if (waited / 8 < pause.tv_nsec) pause.tv_nsec = waited / 8;
    nanosleep(&pause, NULL);
    return 0;
}

/* Open MPI's own notices of an abort and of an error are often lost on their way through mpirun. */
static int own_rank(void) {
    int rank = 0;
    PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
    return rank;
}

REPLACEABLE int MPI_Abort(MPI_Comm group, int status) {
    fprintf(stderr, "\n[sandbox:] MPI_ABORT was invoked on rank %d\n", own_rank());
    return PMPI_Abort(group, status);
}

/* Open MPI passes the name of the call after the two arguments that the standard gives. */
static void abort_on_error(MPI_Comm *group, int *error, ...) {
    char words[MPI_MAX_ERROR_STRING] = "";
    const char *call;
    int length;
    va_list rest;
    va_start(rest, error);
    call = va_arg(rest, const char *);
    va_end(rest);
    PMPI_Error_string(*error, words, &length);
    fprintf(stderr, "\n[sandbox:] An error occurred in %s reported by process [0,%d] %s\n", call, own_rank(), words);
    PMPI_Abort(*group, *error);
}

static int watching_for_errors(int status) {
    MPI_Errhandler handler;
    PMPI_Comm_create_errhandler(abort_on_error, &handler);
    PMPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
    PMPI_Errhandler_free(&handler);
    return status;
}

REPLACEABLE int MPI_Init(int *count, char ***arguments) { return watching_for_errors(PMPI_Init(count, arguments)); }

REPLACEABLE int MPI_Init_thread(int *count, char ***arguments, int wanted, int *given) {
    return watching_for_errors(PMPI_Init_thread(count, arguments, wanted, given));
}

/* A rank that only asks whether a message has come has work of its own, and must not be put to sleep. */
#define POLLS(name, parameters, arguments)  \
    REPLACEABLE int MPI_##name parameters { \
        int status;                         \
        is_polling = 1;                     \
        status = PMPI_##name arguments;     \
        is_polling = 0;                     \
        return status;                      \
    }

POLLS(Test, (MPI_Request *a, int *b, MPI_Status *c), (a, b, c))
POLLS(Testall, (int a, MPI_Request b[], int *c, MPI_Status d[]), (a, b, c, d))
POLLS(Testany, (int a, MPI_Request b[], int *c, int *d, MPI_Status *e), (a, b, c, d, e))
POLLS(Testsome, (int a, MPI_Request b[], int *c, int d[], MPI_Status e[]), (a, b, c, d, e))
POLLS(Iprobe, (int a, int b, MPI_Comm c, int *d, MPI_Status *e), (a, b, c, d, e))
POLLS(Improbe, (int a, int b, MPI_Comm c, int *d, MPI_Message *e, MPI_Status *f), (a, b, c, d, e, f))
POLLS(Request_get_status, (MPI_Request a, int *b, MPI_Status *c), (a, b, c))
POLLS(Win_test, (MPI_Win a, int *b), (a, b))
