// Meant to count the pairs of primes up to M that differ by 1 or 2. It has a fault.
#include <stdio.h>

#define LIMIT 1000000

static char composite[LIMIT + 1];
static int pairs[LIMIT + 1];

int main(void) {
    for (int p = 2; p * p <= LIMIT; p++)
        for (int multiple = p * p; !composite[p] && multiple <= LIMIT; multiple += p) composite[multiple] = 1;
    for (int m = 3; m < LIMIT; m++) pairs[m] = pairs[m - 1] + (!composite[m] && (m == 3 || !composite[m - 2]));

    int count, m;
    if (scanf("%d", &count) != 1) return 1;
    while (count-- > 0 && scanf("%d", &m) == 1) printf("%d\n", pairs[m]);
    return 0;
}
