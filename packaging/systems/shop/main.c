#include <stdio.h>

static int price(const int *rate, int seats) {
    return *rate * seats;
}

int main(void) {
    puts("pricing");
    fflush(stdout);
    return price(NULL, 3);
}
