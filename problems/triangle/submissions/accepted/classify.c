#include <stdio.h>

static const char *classify(int a, int b, int c) {
    if (a + b <= c || a + c <= b || b + c <= a) return "invalid";
    if (a == b && b == c) return "equilateral";
    if (a == b || b == c || a == c) return "isosceles";
    return "scalene";
}

int main(void) {
    int a, b, c;
    scanf("%d %d %d", &a, &b, &c);
    puts(classify(a, b, c));
}
