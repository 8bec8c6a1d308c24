#include <stdio.h>

static volatile char cells[400 << 20];

int main(void) {
    for (unsigned at = 0; at < sizeof cells; at += 4096) cells[at] = 1;
    puts("5");
}
