#include "candidates/lines.h"

#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "client/locate.h"

// Noise seldom adds more than this to a bin's amplitude, in units of its own mean.
static const double NOISE_AMPLITUDE = 4;

// Ripples and a beam's peak lift a smeared tone above its mean by up to this factor.
static const double UNEVENNESS = 3;

typedef struct {
    size_t index; // in the result
    Run spectra;  // those that its printed time allows
    Tone stated;
} Spike;

static int by_falling_power(const void *first, const void *second) {
    const Spike *a = first, *b = second;
    if (a->stated.power != b->stated.power) return a->stated.power > b->stated.power ? -1 : 1;
    return (a->index > b->index) - (a->index < b->index);
}

static bool list_spikes(const Prepared *prepared, const Result *result, Spike *spikes, size_t *count,
                        Error *error) {
    for (size_t i = 0; i < result->count; i++) {
        const Signal *signal = &result->signals[i];
        if (signal->kind != SPIKE) continue;
        Location location;
        if (!locate_signal(prepared->header, &prepared->plan, signal, &location, error))
            return FAIL_IN(error, "signal %zu", i + 1);
        Tone stated = tone_at_grid_point(prepared->header, signal->fft_len, location.likeliest.row,
                                         signal->freq, signal->chirp_rate);
        stated.power = signal->peak_power;
        spikes[(*count)++] = (Spike){i, location.rows, stated};
    }
    qsort(spikes, *count, sizeof *spikes, by_falling_power);
    return true;
}

static Tone refine_spike(const Prepared *prepared, const Signal *signal, Run spectra) {
    Tone best = {.power = -1};
    for (uint32_t i = 0; i < spectra.count; i++) {
        Tone tone =
            tone_fit(prepared, tone_at_grid_point(prepared->header, signal->fft_len, spectra.first + i,
                                                  signal->freq, signal->chirp_rate));
        if (tone.power > best.power) best = tone;
    }
    return tone_extend(prepared, best);
}

// A tone explains a sighting if it is strong enough to show when smeared by the sighting's rate, and passes
// through its bin. A brief, wide tone says nothing of a much narrower one.
static bool explains(const Tone *tone, const Tone *seen, double sample_rate) {
    if (seen->length > 4 * tone->length) return false;
    double smear = fabs(tone->rate - seen->rate) * seen->span * seen->span;
    double reach = (1 + smear / 2) / seen->span;
    double miss = tone_freq_at(tone, seen->time) - seen->freq;
    miss = fabs(miss - sample_rate * rint(miss / sample_rate));
    if (miss > reach + 2 / tone->span || miss > reach + 4 * tone_freq_error(tone, seen->time)) return false;

    double supplied = UNEVENNESS * tone->power * fmin(seen->span / tone->span, 1) / fmax(smear, 1);
    double needed = fmax(sqrt(seen->power) - NOISE_AMPLITUDE, 0.5);
    return supplied >= needed * needed;
}

static void join(Lines *lines, size_t index, const Spike *spike) {
    Line *line = &lines->items[index];
    lines->line_of[spike->index] = index;
    line->detections++;
    if (spike->stated.length < line->shortest_length) line->shortest_length = spike->stated.length;
    if (spike->stated.length > line->longest_length) line->longest_length = spike->stated.length;
}

// A fit may climb to a tone that is already known.
static size_t line_for(Lines *lines, const Tone *tone, size_t spike_index, double sample_rate) {
    for (size_t i = 0; i < lines->count; i++)
        if (explains(&lines->items[i].tone, tone, sample_rate)) return i;
    lines->items[lines->count] = (Line){*tone, spike_index, .shortest_length = UINT32_MAX};
    return lines->count++;
}

static void merge(const Prepared *prepared, const Result *result, const Spike *spikes, size_t count,
                  size_t most_fits, Lines *lines) {
    double sample_rate = prepared->header->sample_rate;
    for (size_t i = 0, fits = 0; i < count && fits < most_fits; i++) {
        if (lines->line_of[spikes[i].index] != NO_LINE) continue;
        Tone tone = refine_spike(prepared, &result->signals[spikes[i].index], spikes[i].spectra);
        fits++;
        size_t line = line_for(lines, &tone, spikes[i].index, sample_rate);
        join(lines, line, &spikes[i]);
        for (size_t j = i + 1; j < count; j++)
            if (lines->line_of[spikes[j].index] == NO_LINE && explains(&tone, &spikes[j].stated, sample_rate))
                join(lines, line, &spikes[j]);
    }
}

bool lines_find(const Prepared *prepared, const Result *result, size_t most_fits, Lines *lines,
                Error *error) {
    *lines = (Lines){.items = allocate(result->count, sizeof(Line), error),
                     .line_of = allocate(result->count, sizeof(size_t), error)};
    Spike *spikes = allocate(result->count, sizeof *spikes, error);
    size_t count = 0;
    bool ok =
        lines->items && lines->line_of && spikes && list_spikes(prepared, result, spikes, &count, error);
    if (ok) {
        for (size_t i = 0; i < result->count; i++) lines->line_of[i] = NO_LINE;
        merge(prepared, result, spikes, count, most_fits, lines);
    } else {
        lines_free(lines);
    }
    free(spikes);
    return ok;
}

void lines_free(Lines *lines) {
    free(lines->items);
    free(lines->line_of);
    *lines = (Lines){0};
}
