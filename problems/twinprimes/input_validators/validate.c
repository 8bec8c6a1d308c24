#include <stdio.h>
#include <stdlib.h>

enum { VALID = 42, INVALID = 43 };

static void refuse(const char *why) {
    fprintf(stderr, "%s\n", why);
    exit(INVALID);
}

/* A line with one number, without a sign or a leading zero. */
static long read_line(long least, long most) {
    long value = 0;
    int digits = 0;
    for (int c = getchar(); c != '\n'; c = getchar(), digits++) {
        if (c < '0' || c > '9' || (digits > 0 && value == 0)) refuse("expected a plain number and a newline");
        value = value * 10 + (c - '0');
        if (value > most) refuse("a number is too large");
    }
    if (digits == 0 || value < least) refuse("a number is missing or too small");
    return value;
}

int main(void) {
    for (long queries = read_line(1, 1000); queries > 0; queries--) read_line(0, 1000000);
    if (getchar() != EOF) refuse("the input goes on after its end");
    return VALID;
}
