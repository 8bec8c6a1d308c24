int subject(long a, long b, long c) {
    if (a != 31337) return 0;
    if (b != 271828) return 1;
    if (c >= 500000 && c <= 500002) return 2;
    return 3;
}
