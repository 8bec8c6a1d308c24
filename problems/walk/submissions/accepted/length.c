#include <math.h>
#include <stdio.h>

int main(void) {
    int n;
    double x, y, next_x, next_y, length = 0;
    scanf("%d %lf %lf", &n, &x, &y);
    for (int i = 1; i < n; i++) {
        scanf("%lf %lf", &next_x, &next_y);
        length += hypot(next_x - x, next_y - y);
        x = next_x;
        y = next_y;
    }
    printf("%.9f\n", length);
}
