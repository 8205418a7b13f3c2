#include "dsp/statistics.h"

#include <stdlib.h>

double mean_power(const Sample *samples, size_t count) {
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += (double)samples[i].re * samples[i].re + (double)samples[i].im * samples[i].im;
    return sum / (double)count;
}

static int by_value(const void *first, const void *second) {
    double a = *(const double *)first, b = *(const double *)second;
    return (a > b) - (a < b);
}

void sort_ascending(double *values, size_t count) {
    qsort(values, count, sizeof *values, by_value);
}
