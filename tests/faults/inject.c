// Preloaded into the judge, this counts its writes beneath FAULT_FOLDER. At write number FAULT_AT it creates the file
// FAULT_MARK. Then it kills the judge, if FAULT_KILLS is set, or else fails that write and all later ones as a full
// disk does.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#define REAL(name) ((__typeof__(name) *)dlsym(RTLD_NEXT, #name))

static atomic_long writes;

// The judge's children run as usual.
__attribute__((constructor)) static void leave_children_alone(void) { unsetenv("LD_PRELOAD"); }

static bool path_fails(const char *path) {
    const char *folder = getenv("FAULT_FOLDER");
    if (path[0] == '/' && strncmp(path, folder, strlen(folder)) != 0) return false;
    long beyond = ++writes - atol(getenv("FAULT_AT"));
    if (beyond < 0) return false;
    close(REAL(open64)(getenv("FAULT_MARK"), O_CREAT | O_WRONLY | O_CLOEXEC, 0600));
    if (getenv("FAULT_KILLS")) kill(getpid(), SIGKILL);
    errno = ENOSPC;
    return true;
}

static bool file_fails(int file) {
    char link[32];
    char path[PATH_MAX] = "";
    snprintf(link, sizeof link, "/proc/self/fd/%d", file);
    return readlink(link, path, sizeof path - 1) > 0 && path[0] == '/' && path_fails(path);
}

static bool is_new(const char *path) { return access(path, F_OK) != 0; }

ssize_t write(int file, const void *bytes, size_t count) {
    return file_fails(file) ? -1 : REAL(write)(file, bytes, count);
}

ssize_t writev(int file, const struct iovec *parts, int count) {
    return file_fails(file) ? -1 : REAL(writev)(file, parts, count);
}

ssize_t pwrite64(int file, const void *bytes, size_t count, off64_t offset) {
    return file_fails(file) ? -1 : REAL(pwrite64)(file, bytes, count, offset);
}

ssize_t copy_file_range(int from, off64_t *from_offset, int to, off64_t *to_offset, size_t count, unsigned flags) {
    return file_fails(to) ? -1 : REAL(copy_file_range)(from, from_offset, to, to_offset, count, flags);
}

int mkdir(const char *path, mode_t mode) { return is_new(path) && path_fails(path) ? -1 : REAL(mkdir)(path, mode); }

int rename(const char *from, const char *to) { return path_fails(to) ? -1 : REAL(rename)(from, to); }

int open64(const char *path, int flags, ...) {
    bool has_no_name = (flags & O_TMPFILE) == O_TMPFILE;
    if (!has_no_name && !(flags & O_CREAT)) return REAL(open64)(path, flags);
    va_list rest;
    va_start(rest, flags);
    mode_t mode = va_arg(rest, mode_t);
    va_end(rest);
    return (has_no_name || is_new(path)) && path_fails(path) ? -1 : REAL(open64)(path, flags, mode);
}
