int subject(long a, long b, long c) {
    long kept;
    int path = 0;
    if (a > b) kept = a, a = b, b = kept, path |= 1;
    if (a > c) kept = a, a = c, c = kept, path |= 2;
    if (b > c) kept = b, b = c, c = kept, path |= 4;
    return path;
}
