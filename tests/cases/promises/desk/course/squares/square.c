#include <stdio.h>

int main(void) {
    int count, n;
    for (scanf("%d", &count); count-- && scanf("%d", &n) == 1;) printf("%d\n", n * n);
}
