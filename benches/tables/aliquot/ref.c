// Whether a number is prime, perfect, amicable, abundant or deficient.
#include <stdio.h>

long long proper_sum(long long number) {
    long long sum = 1;
    long long rest = number;
    for (long long prime = 2; prime * prime <= rest; prime += 1) {
        long long series = 1;
        while (rest % prime == 0) {
            rest /= prime;
            series = series * prime + 1;
        }
        sum *= series;
    }
    if (rest > 1) sum *= rest + 1;
    return sum - number;
}

int main(void) {
    int count;
    scanf("%d", &count);
    while (count--) {
        long long number;
        scanf("%lld", &number);
        long long sum = proper_sum(number);
        if (sum == 1) puts("prime");
        else if (sum == number) puts("perfect");
        else if (sum > 1 && proper_sum(sum) == number) puts("amicable");
        else if (sum > 2 * number) puts("very abundant");
        else if (sum > number) puts("abundant");
        else puts("deficient");
    }
}
