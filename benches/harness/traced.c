/* Calls an instrumented subject for each line of arguments, and writes its trace. The subjects keep no state, so the
 * experiments need no fork. An empty line ends a batch. */
#include "assize_probe.c"
#include SUBJECT
#include <stdio.h>

int main(void) {
    static struct trace storage;
    char line[256];
    trace = &storage;
    most_hits = 20000;
    while (fgets(line, sizeof line, stdin)) {
        long a, b, c;
        if (sscanf(line, "function 0 count 3 i %ld i %ld i %ld", &a, &b, &c) != 3) {
            fflush(stdout);
            continue;
        }
        assize_focus(0);
        subject(a, b, c);
        fwrite(trace, 1, sizeof trace->length + trace->length, stdout);
    }
    return 0;
}
