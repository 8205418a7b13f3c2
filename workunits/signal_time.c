#include "workunits/signal_time.h"

#include <math.h>

#include "base/text.h"

double signal_seconds(const Header *header, const Signal *signal) {
    return (signal->time - header->start_julian_date) * SECONDS_PER_DAY;
}

// A pulse is folded, and a Gaussian lasts, for about as long as the beam takes to cross a point.
double signal_time_watched(const Header *header, const Signal *signal) {
    double spectrum = signal->fft_len / header->sample_rate;
    if (signal->kind == SPIKE || signal->kind == AUTOCORR) return spectrum;
    if (signal->kind == TRIPLET) return 2 * signal->period + spectrum;
    return header_duration(header) / fmax(header->angle_range / header_beam(header), 1);
}
