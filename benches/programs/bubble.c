int subject(long a, long b, long c) {
    long values[3] = {a, b, c};
    int path = 0;
    for (int pass = 0; pass < 2; pass++)
        for (int i = 0; i < 2 - pass; i++)
            if (values[i] > values[i + 1]) {
                long kept = values[i];
                values[i] = values[i + 1];
                values[i + 1] = kept;
                path |= 1 << (2 * pass + i);
            }
    return path;
}
