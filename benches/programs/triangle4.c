int subject(int a, int b, int c) {
    if ((long)a + b <= c || (long)a + c <= b || (long)b + c <= a) return 0;
    if (a != b && b != c && a != c) return 1;
    if (a == b && a == c) return 2;
    return 3;
}
