#include <stdio.h>

int main(void) {
    puts("5");
}
