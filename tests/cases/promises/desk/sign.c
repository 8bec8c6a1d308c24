int sign(int x) {
    if (x < 0) return -1;
    if (x * x == 2) return 0;
    return 1;
}
