#include <stdio.h>

int main(void) {
    long long n;
    if (scanf("%lld", &n) != 1) return 1;
    long long count = n / 15 * 7;
    for (int rest = 1; rest <= n % 15; rest++) count += rest % 3 == 0 || rest % 5 == 0;
    printf("%lld\n", count);
}
