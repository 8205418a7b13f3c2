#include "recordings/dropouts.h"

#include <string.h>
#include <sys/param.h>

#include "base/memory.h"

enum {
    SHORTEST_RUN = 64, // of equal samples; even one-bit noise does not make it
    FEWEST_FOR_A_MEAN = 256,
    MOST_FOR_A_MEAN = 1 << 16,
    BRIEFEST = 4, // in samples of a subband
    LONGEST_TAPER = 48,
};

static bool are_equal(Sample one, Sample other) {
    return one.re == other.re && one.im == other.im;
}

static void update_mean(Dropouts *dropouts, const Sample *begin, const Sample *end) {
    if (end - begin < FEWEST_FOR_A_MEAN) return;
    size_t count = MIN((size_t)(end - begin), MOST_FOR_A_MEAN);
    double re = 0, im = 0;
    for (const Sample *sample = end - count; sample < end; sample++) re += sample->re, im += sample->im;
    dropouts->mean = (Sample){(float)(re / (double)count), (float)(im / (double)count)};
}

static bool note(Dropouts *dropouts, Stretch dropout, Error *error) {
    dropouts->samples_lost += dropout.end - dropout.begin;
    Stretch *last = dropouts->count ? &dropouts->items[dropouts->count - 1] : NULL;
    if (last && last->end == dropout.begin) {
        last->end = dropout.end;
        return true;
    }
    Stretch *items =
        reserve(dropouts->items, &dropouts->capacity, dropouts->count + 1, sizeof dropout, error);
    if (!items) return false;
    dropouts->items = items;
    items[dropouts->count++] = dropout;
    dropouts->found++;
    return true;
}

uint64_t dropouts_taper(const Dropouts *dropouts, Stretch dropout) {
    double length = (double)(dropout.end - dropout.begin), unit = dropouts->subband_sample;
    return length < BRIEFEST * unit ? 0 : (uint64_t)MIN(length, LONGEST_TAPER * unit);
}

// Samples outside `held` have gone on already, or are yet to come.
static void taper(const Dropouts *dropouts, Stretch dropout, Sample *samples, Stretch held) {
    uint64_t length = dropouts_taper(dropouts, dropout);
    if (dropout.end + length <= held.begin) return;
    Sample mean = dropouts->mean;
    for (uint64_t i = 0; i < length; i++) {
        float x = ((float)i + 0.5F) / (float)length, share = x * x * (3 - 2 * x);
        const uint64_t sides[] = {dropout.begin - 1 - i, dropout.end + i};
        for (size_t side = 0; side < COUNT_OF(sides); side++) {
            if (sides[side] < held.begin || sides[side] >= held.end) continue;
            Sample *sample = &samples[sides[side] - held.begin];
            *sample =
                (Sample){mean.re + share * (sample->re - mean.re), mean.im + share * (sample->im - mean.im)};
        }
    }
}

bool dropouts_mend(Dropouts *dropouts, Sample *samples, size_t count, uint64_t first, Error *error) {
    const size_t stride = SHORTEST_RUN / 2;
    size_t clean = 0; // where the last dropout ended
    for (size_t probe = 0; probe + stride <= count; probe += stride) {
        Sample value = samples[probe];
        if (probe < clean || !are_equal(value, samples[probe + stride - 1])) continue;
        size_t begin = probe, end = probe;
        while (begin > clean && are_equal(samples[begin - 1], value)) begin--;
        while (end < count && are_equal(samples[end], value)) end++;
        if (end - begin < SHORTEST_RUN) continue;
        update_mean(dropouts, samples + clean, samples + begin);
        for (size_t i = begin; i < end; i++) samples[i] = dropouts->mean;
        if (!note(dropouts, (Stretch){first + begin, first + end}, error)) return false;
        clean = end;
    }
    for (size_t i = 0; i < dropouts->count; i++)
        taper(dropouts, dropouts->items[i], samples, (Stretch){first, first + count});
    return true;
}

void dropouts_forget(Dropouts *dropouts, uint64_t sample) {
    size_t gone = 0;
    while (gone < dropouts->count && dropouts->items[gone].end < sample) gone++;
    dropouts->count -= gone;
    if (gone) memmove(dropouts->items, dropouts->items + gone, dropouts->count * sizeof *dropouts->items);
}
