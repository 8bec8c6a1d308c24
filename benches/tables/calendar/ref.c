// The date and the weekday n days after Saturday, 1 January 1600.
#include <stdio.h>

int is_leap(int year) {
    if (year % 400 == 0) return 1;
    if (year % 100 == 0) return 0;
    return year % 4 == 0;
}

int days_in(int year, int month) {
    if (month == 2) return 28 + is_leap(year);
    if (month == 4 || month == 6 || month == 9 || month == 11) return 30;
    return 31;
}

int main(void) {
    const char *names[] = {"Sat", "Sun", "Mon", "Tue", "Wed", "Thu", "Fri"};
    int count;
    scanf("%d", &count);
    while (count--) {
        int days;
        scanf("%d", &days);
        int weekday = days % 7;
        int year = 1600 + 400 * (days / 146097);
        int month = 1;
        days %= 146097;
        while (days >= 365 + is_leap(year)) {
            days -= 365 + is_leap(year);
            year += 1;
        }
        while (days >= days_in(year, month)) {
            days -= days_in(year, month);
            month += 1;
        }
        printf("%s %04d-%02d-%02d\n", names[weekday], year, month, days + 1);
    }
}
