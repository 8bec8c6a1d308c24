int subject(long a, long b, long c) {
    long max = a, min = a;
    int path = 0;
    if (b > max) max = b, path |= 1;
    if (b < min) min = b, path |= 2;
    if (c > max) max = c, path |= 4;
    if (c < min) min = c, path |= 8;
    return path;
}
