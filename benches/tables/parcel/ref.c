// The price of sending one parcel, in cents.
#include <stdio.h>

int main(void) {
    int weight, length, zone;
    scanf("%d %d %d", &weight, &length, &zone);
    if (weight > 31 || length > 120 || (zone == 3 && weight + length > 130)) {
        puts("refused");
        return 0;
    }
    int billed = weight;
    if (length * length / 500 > billed) billed = length * length / 500;
    int price = 399;
    if (billed > 2) price += 65 * (billed - 2);
    if (billed > 10) price -= 20 * (billed - 10);
    if (length > 60 && weight < 5) price += 150;
    if (zone == 2) price += price / 4;
    if (zone == 3) price = 2 * price + 300;
    if (price > 3900) price = 3900;
    printf("%d\n", price);
}
