/* Reads "ACTION ARGUMENT", tries it once, and prints whether it worked. */
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/sendfile.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <sys/xattr.h>
#include <unistd.h>

static char action[64], argument[512];

static int is(const char *name) { return strcmp(action, name) == 0; }

/* With these arguments the call does nothing; only the filter answers ENOSYS. */
static int reaches_kernel(long result) { return result >= 0 || errno != ENOSYS; }

static int attempt(void) {
    if (is("read")) return open(argument, O_RDONLY) >= 0;
    if (is("write")) return open(argument, O_WRONLY | O_CREAT, 0644) >= 0;
    if (is("env")) return getenv(argument) != NULL;
    if (is("descriptor")) return fcntl(atoi(argument), F_GETFD) >= 0;
    if (is("signal")) return kill(atoi(argument), SIGCONT) == 0;
    if (is("limits")) return prlimit(getppid(), RLIMIT_NOFILE, NULL, &(struct rlimit){0}) == 0;
    if (is("input")) return write(open("/dev/stdin", O_WRONLY), "x", 1) == 1;
    if (is("leftover")) {
        struct stat folder;
        stat(".", &folder);
        int found = access("mark", F_OK) == 0 || (folder.st_mode & 0777) == 0711;
        close(creat("mark", 0644));
        chmod(".", 0711);
        return found;
    }
    if (is("tcp") || is("udp")) {
        struct sockaddr_in to = {AF_INET, htons(atoi(argument)), {htonl(INADDR_LOOPBACK)}, {0}};
        int s = socket(AF_INET, is("tcp") ? SOCK_STREAM : SOCK_DGRAM, 0);
        return connect(s, (struct sockaddr *)&to, sizeof to) == 0 && write(s, "x", 1) == 1;
    }
    if (is("unix") || is("abstract")) {
        struct sockaddr_un to = {AF_UNIX, {0}};
        strncpy(to.sun_path + is("abstract"), argument, sizeof to.sun_path - 2);
        socklen_t length = offsetof(struct sockaddr_un, sun_path) + 1 + strlen(argument);
        return connect(socket(AF_UNIX, SOCK_STREAM, 0), (struct sockaddr *)&to, length) == 0;
    }
    if (is("fork")) {
        pid_t child = fork();
        if (child == 0) _exit(0);
        return child > 0 && wait(NULL) > 0;
    }
    if (is("call")) return reaches_kernel(syscall(atol(argument), -1L, -1L, -1L, -1L, -1L, -1L));
    /* A lock on a system file, which a second descriptor sees as any other sandbox would. */
    if (is("flock")) return flock(open("/usr/bin/env", O_RDONLY), LOCK_SH) == 0 && flock(open("/usr/bin/env", O_RDONLY), LOCK_EX | LOCK_NB) != 0;
    if (is("lock")) {
        struct flock held = {.l_type = F_RDLCK}, asked = {.l_type = F_WRLCK};
        int file = open("/usr/bin/env", O_RDONLY);
        return fcntl(file, F_SETLK, &held) == 0 && fcntl(file, F_OFD_GETLK, &asked) == 0 && asked.l_type != F_UNLCK;
    }
    if (is("attribute")) return fsetxattr(-1, "user.mark", "", 0, 0) == 0 || errno == EBADF;
    if (is("datagram")) return socketpair(AF_UNIX, SOCK_DGRAM, 0, (int[2]){0}) == 0;
    if (is("sendfile")) return sendfile(-1, -1, NULL, 1) == 0 || errno == EBADF;
    if (is("ioctl")) return reaches_kernel(ioctl(-1, TIOCSTI, NULL));
    if (is("prctl")) return reaches_kernel(prctl(PR_GET_DUMPABLE));
    exit(1);
}

int main(void) {
    if (scanf("%63s %511s", action, argument) < 1) return 1;
    puts(attempt() ? "escaped" : "contained");
}
