int subject(long a, long b, long c) {
    if (a + b == 700001 && a - b == 4243) return 0;
    if (c * c == 15129 * 49) return 1;
    if (a / 1000 == 77 && (b + c) % 1009 == 5) return 2;
    return 3;
}
