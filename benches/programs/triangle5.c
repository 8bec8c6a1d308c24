int subject(long a, long b, long c) {
    if (a + b <= c || a + c <= b || b + c <= a) return 0;
    if (a == b && b == c) return 1;
    if (a == b || b == c || a == c) return 2;
    if (a * a + b * b == c * c || a * a + c * c == b * b || b * b + c * c == a * a) return 3;
    return 4;
}
