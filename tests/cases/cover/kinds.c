#include <stdbool.h>
#include <stdio.h>
#include <string.h>

typedef long long wide;
enum colour { RED, GREEN };
struct flags { unsigned low : 3; };

int mixed(double x, bool flag, char letter) {
    if (x * 2 == 1.5) return 1;
    if (flag && letter == 'q') return 2;
    return 0;
}

static const char *greet(const char *name) {
    if (strcmp(name, "open sesame") == 0) return "welcome";
    if (name[0] == '"' && strlen(name) == 5) return "quoted";
    return NULL;
}

void clamp(wide values[], int n) {
    for (int i = 0; i < n; i++)
        if (values[i] == 4321) values[i] = 0;
}

enum colour arms(int code) {
    struct flags flags = {5};
    switch (code) {
    case 404:
    case 500: printf("error\n");
    default: return flags.low > 4 ? GREEN : RED;
    case 7: return RED;
    }
}

int gcd(int a, int b) { return b == 0 ? a : gcd(b, a % b); }

int counted(int x) {
    static int calls;
    return ++calls > 1 ? -1 : x > 5;
}

int perilous(int x) {
    if (x == 13) return *(volatile int *)0;
    if (x == 99) while (1) {}
    return x;
}
