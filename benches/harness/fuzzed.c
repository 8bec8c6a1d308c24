/* libFuzzer's way into a subject, which returns another number for each path. It prints the executions that it took
 * to see them all. A value within the range is read as it is, so that libFuzzer's own substitution works. */
#include SUBJECT
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static long within(uint32_t raw) { return raw >= LEAST && raw <= MOST ? raw : LEAST + raw % (MOST - LEAST + 1); }

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static unsigned seen, executions;
    uint32_t raw[3] = {0};
    memcpy(raw, data, size < sizeof raw ? size : sizeof raw);
    executions++;
    seen |= 1u << subject(within(raw[0]), within(raw[1]), within(raw[2]));
    if (__builtin_popcount(seen) == PATHS) {
        printf("%u\n", executions);
        fflush(stdout);
        _exit(0);
    }
    return 0;
}
