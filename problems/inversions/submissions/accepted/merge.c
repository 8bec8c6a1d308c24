#include <stdio.h>
#include <string.h>

static int values[200000], merged[200000];

static long long sort_and_count(int *a, int n) {
    if (n < 2) return 0;
    int half = n / 2, left = 0, right = half;
    long long count = sort_and_count(a, half) + sort_and_count(a + half, n - half);
    for (int i = 0; i < n; i++) {
        if (right == n || (left < half && a[left] <= a[right])) {
            merged[i] = a[left++];
        } else {
            merged[i] = a[right++];
            count += half - left;
        }
    }
    memcpy(a, merged, n * sizeof *a);
    return count;
}

int main(void) {
    int n;
    long long s, m;
    scanf("%d %lld %lld", &n, &s, &m);
    for (int i = 0; i < n; i++, s = s * 48271 % m) values[i] = s;
    printf("%lld\n", sort_and_count(values, n));
}
