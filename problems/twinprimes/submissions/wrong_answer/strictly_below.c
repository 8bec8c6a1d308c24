#include <stdio.h>

enum { LIMIT = 1000000 };
static char composite[LIMIT + 1];
static int pairs[LIMIT + 1];

int main(void) {
    int previous = -10, queries, m;
    for (int n = 2; n <= LIMIT; n++) {
        pairs[n] = pairs[n - 1];
        if (composite[n]) continue;
        pairs[n] += n - previous <= 2;
        previous = n;
        for (long multiple = (long)n * n; multiple <= LIMIT; multiple += n) composite[multiple] = 1;
    }
    if (scanf("%d", &queries) != 1) return 1;
    while (queries-- && scanf("%d", &m) == 1) printf("%d\n", pairs[m > 0 ? m - 1 : 0]);
    return 0;
}
