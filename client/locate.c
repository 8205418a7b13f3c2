#include "client/locate.h"

#include <math.h>

#include "base/text.h"
#include "client/examine.h"
#include "workunits/signal.h"

#define HZ_OFF_BIN 0.01      // as much as two results may differ by
#define SINGLE_ROUNDING 1e-6 // other programs keep times and periods in single precision

// A printed number, in steps of some grid: the truth lies within value +- doubt.
typedef struct {
    double value, doubt;
} Reading;

// How far from the truth a number printed to 14 digits may be, with a margin for the sum that made it.
static double printing_error(double value) {
    return 0.6 * pow(10, floor(log10(fabs(value) + 1)) - 13);
}

// The whole numbers from `least` to `most` that fit the reading. False if there are none.
static bool fitting_run(Reading reading, double least, double most, Run *run, uint32_t *nearest) {
    if (!isfinite(reading.value)) return false;
    double first = fmax(ceil(reading.value - reading.doubt), least);
    double last = fmin(floor(reading.value + reading.doubt), most);
    if (first > last) return false;
    *run = (Run){(uint32_t)first, (uint32_t)(last - first) + 1};
    *nearest = (uint32_t)fmin(fmax(round(reading.value), first), last);
    return true;
}

// The signal's time, where the middle of spectrum s is s.
static Reading time_in_spectra(const Header *header, const Signal *signal) {
    double seconds = signal_seconds(header, signal);
    double duration = header_duration(header);
    double doubt = printing_error(header->start_julian_date) * SECONDS_PER_DAY + SINGLE_ROUNDING * duration;
    double spectra_per_second = header->sample_rate / signal->fft_len;
    return (Reading){seconds * spectra_per_second - 0.5, doubt * spectra_per_second};
}

static bool locate_spectrum(const Header *header, const LengthPlan *at, const Signal *signal,
                            Location *location, Error *error) {
    Reading time = time_in_spectra(header, signal);
    if (fitting_run(time, 0, at->spectra - 1, &location->rows, &location->likeliest.row)) return true;
    return FAIL(error, ERROR_INPUT, "time %.14g is not the middle of any spectrum", signal->time);
}

static bool locate_bin(const Header *header, const Signal *signal, Location *location, Error *error) {
    double length = signal->fft_len, bin_width = header->sample_rate / length;
    double offset = (signal->freq - header->base_hz) / bin_width;
    double printing = printing_error(signal->freq);
    // Bins below the base frequency are the last ones of the transform.
    Reading bin = {offset < 0 ? offset + length : offset,
                   fmax(printing / bin_width, fmin(HZ_OFF_BIN / bin_width, 0.5))};
    if (fitting_run(bin, 1, length - 1, &location->rows, &location->likeliest.row)) return true;
    return FAIL(error, ERROR_INPUT, "freq %.14g is not that of any searched bin", signal->freq);
}

// The segments whose first spectrum fits the reading.
static bool fitting_segments(const LengthPlan *at, Reading start, Location *location) {
    if (at->segment_count == 0) return false;
    uint32_t last = at->segment_count - 1;
    double advance = fmax(at->segment_advance, 1);
    Reading regular = {start.value / advance, start.doubt / advance};
    bool fits = fitting_run(regular, 0, last - 1.0, &location->segments, &location->likeliest.segment);
    double off_last = fabs(start.value - segment_start(at, last));
    if (!(off_last <= start.doubt)) return fits;

    if (!fits) location->segments.first = last;
    location->segments.count = last - location->segments.first + 1;
    if (!fits || off_last < fabs(start.value - segment_start(at, location->likeliest.segment)))
        location->likeliest.segment = last;
    return true;
}

// A pulse is timed at the middle of its segment. A triplet lies anywhere that leaves room for both its ends.
static bool locate_segment(const Header *header, const LengthPlan *at, const Signal *signal,
                           Location *location, Error *error) {
    Reading start = time_in_spectra(header, signal);
    if (signal->kind == PULSE) {
        start.value -= floor(at->segment_length / 2.0);
    } else {
        double middle = (at->segment_length - 1.0) / 2;
        double period = signal->period * header->sample_rate / signal->fft_len;
        start.value -= middle;
        start.doubt += fmax(middle - fabs(period) + 0.25, 0);
    }
    if (fitting_segments(at, start, location)) return true;
    return FAIL(error, ERROR_INPUT, "time %.14g fits no segment", signal->time);
}

// No two folds share a period, at any level.
static bool locate_fold(const Header *header, const LengthPlan *at, const Signal *signal, Location *location,
                        Error *error) {
    double period = signal->period * header->sample_rate / signal->fft_len;
    double least_misfit = 10 * SINGLE_ROUNDING;
    for (uint32_t level = 0; level < at->fold_levels; level++) {
        for (uint32_t terms = FEWEST_TERMS; terms <= MOST_TERMS; terms++) {
            double span = ldexp(period, (int)level) * (terms - 1), whole = round(span);
            bool searched = whole >= shortest_span(terms, at->segment_length) &&
                            whole <= longest_span(terms, at->segment_length);
            if (!searched || fabs(span / whole - 1) >= least_misfit) continue;
            least_misfit = fabs(span / whole - 1);
            location->fold = (Fold){terms, (uint32_t)whole};
            location->likeliest.folds = group_code((FoldGroup){terms, fold_width(location->fold)});
        }
    }
    return location->fold.terms ||
           FAIL(error, ERROR_INPUT, "period %.8g is not that of any fold", signal->period);
}

static bool locate_in_pair(const Header *header, const LengthPlan *at, const Signal *signal,
                           Location *location, Error *error) {
    if (signal->kind == SPIKE || signal->kind == AUTOCORR)
        return locate_spectrum(header, at, signal, location, error);
    if (!locate_bin(header, signal, location, error)) return false;
    if (signal->kind == GAUSSIAN) return true;
    if (!locate_segment(header, at, signal, location, error)) return false;
    return signal->kind == TRIPLET || locate_fold(header, at, signal, location, error);
}

bool locate_signal(const Header *header, const Plan *plan, const Signal *signal, Location *location,
                   Error *error) {
    *location = (Location){.likeliest = {.kind = signal->kind}, .segments = {0, 1}};
    if (!plan_find_pair(plan, signal->fft_len, signal->chirp_rate, &location->likeliest.pair))
        return FAIL(error, ERROR_INPUT, "chirp_rate %.8g at fft_len %u is not in the plan",
                    signal->chirp_rate, signal->fft_len);
    const LengthPlan *at = &plan->lengths[plan->pairs[location->likeliest.pair].log_length];
    if (!locate_in_pair(header, at, signal, location, error)) return false;
    if (place_is_planned(plan, &location->likeliest)) return true;
    return FAIL(error, ERROR_INPUT, "the plan has no %s search at fft_len %u and chirp_rate %.8g",
                signal_kind_name(signal->kind), signal->fft_len, signal->chirp_rate);
}
