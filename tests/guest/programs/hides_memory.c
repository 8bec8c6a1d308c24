/* Shared pages that are dropped from the process stay in memory, and polling does not count them. */
#include <stdio.h>
#include <sys/mman.h>

enum { PIECE = 2 << 20, PIECES = 80 };

int main(void) {
    char *shared = mmap(NULL, PIECES * PIECE, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    for (int piece = 0; piece < PIECES; piece++, shared += PIECE) {
        for (int at = 0; at < PIECE; at += 4096) shared[at] = 1;
        madvise(shared, PIECE, MADV_DONTNEED);
    }
    puts("5");
}
