#include "report/evidence.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "client/locate.h"
#include "client/science/folded.h"
#include "client/science/gaussian_model.h"
#include "client/spectra.h"
#include "report/curve.h"
#include "report/picture.h"
#include "report/strips.h"
#include "workunits/signal.h"

enum { BINS_EACH_SIDE = 24, SPECTRA_EACH_SIDE = 24, DELAYS_EACH_SIDE = 24, MOST_ROWS = 80 };

// A result's times are printed to this many seconds.
static const double TIME_STEP = 0.00864;

// A signal, and how to look at its bin and its neighbours alike.
typedef struct {
    const Prepared *prepared;
    const Signal *signal;
    const LengthPlan *at;
    Location location;
    Spectra *spectra;
    double drift_rate, spectrum_seconds;
    uint32_t bin;
    Run watched;   // spectra
    uint32_t turn; // points by which a folded profile is turned
    double unit;   // the power that counts as 1
    double *scratch, fit[MAX_PROFILE_LENGTH];
} View;

static double mean_of(const double *values, size_t count) {
    double sum = 0;
    for (size_t i = 0; i < count; i++) sum += values[i];
    return sum / (double)count;
}

static size_t highest_of(const double *values, size_t count) {
    size_t highest = 0;
    for (size_t i = 1; i < count; i++)
        if (values[i] > values[highest]) highest = i;
    return highest;
}

// Those of the numbers from `first` to `last` that lie from 0 to below `limit`; at least one.
static Run run_within(double first, double last, uint32_t limit) {
    first = fmin(fmax(first, 0), limit - 1.0);
    last = fmin(fmax(last, first), limit - 1.0);
    return (Run){(uint32_t)first, (uint32_t)(last - first) + 1};
}

static const double *watch(View *view, uint32_t bin) {
    return spectra_bin(view->spectra, view->drift_rate, view->at->length, bin, view->watched.first,
                       view->watched.count);
}

// Copies powers into the scratch space. A silent stretch has no unit, and is drawn flat.
static Curve curve_of(const View *view, const double *power, size_t count, double adds, Range across) {
    for (size_t i = 0; i < count; i++) view->scratch[i] = view->unit > 0 ? power[i] / (adds * view->unit) : 0;
    return (Curve){.values = view->scratch, .count = count, .across = across};
}

static Curve folded_curve(View *view, const double *power) {
    Folded folded = fold_first_level(power, view->location.fold, view->scratch);
    while (folded.period * view->spectrum_seconds > 1.5 * view->signal->period && folded.width > 1)
        folded = fold_next_level(folded);
    memcpy(folded.sums + folded.width, folded.sums, view->turn * sizeof *folded.sums);
    return curve_of(view, folded.sums + view->turn, folded.width, folded.adds,
                    (Range){0, folded.width / folded.period});
}

// A bin as this kind of search sees it.
static Curve bin_curve(View *view, uint32_t bin) {
    const double *power = watch(view, bin);
    if (view->signal->kind == PULSE) return folded_curve(view, power);
    size_t run =
        view->signal->kind == GAUSSIAN ? view->at->spectra / view->prepared->plan.gaussian.points : 1;
    size_t count = view->watched.count / run;
    for (size_t i = 0; i < count; i++) view->scratch[i] = mean_of(power + i * run, run);
    Range seconds = {view->watched.first * view->spectrum_seconds,
                     (view->watched.first + view->watched.count) * view->spectrum_seconds};
    return curve_of(view, view->scratch, count, 1, seconds);
}

static uint32_t bins_each_side(const View *view) {
    return view->at->length / 2 > BINS_EACH_SIDE ? BINS_EACH_SIDE : view->at->length / 2 - 1;
}

static uint32_t neighbour(const View *view, uint32_t column) {
    return (view->bin + view->at->length + column - bins_each_side(view)) % view->at->length;
}

static Range neighbours_hz(const View *view) {
    double reach = (bins_each_side(view) + 0.5) / view->spectrum_seconds;
    return (Range){-reach, reach};
}

// Each look_at function sets what is watched and the unit, and returns the signal's own curve.
static Curve look_at_spike(View *view) {
    uint32_t length = view->at->length;
    double bin = (view->signal->freq - view->prepared->header->base_hz) * view->spectrum_seconds;
    view->bin = (uint32_t)fmin(fmax(round(bin - length * floor((bin + 0.5) / length)), 0), length - 1);
    view->watched = view->location.rows;
    double spectrum = view->watched.first + (double)highest_of(watch(view, view->bin), view->watched.count);
    view->watched = run_within(spectrum - SPECTRA_EACH_SIDE, spectrum + SPECTRA_EACH_SIDE, view->at->spectra);

    const double *power = spectra_of(view->spectra, view->drift_rate, length, (uint32_t)spectrum);
    view->unit = mean_of(power, length);
    uint32_t columns = 2 * bins_each_side(view) + 1;
    for (uint32_t column = 0; column < columns; column++)
        view->scratch[column] = power[neighbour(view, column)];
    Curve curve = curve_of(view, view->scratch, columns, 1, neighbours_hz(view));
    curve.threshold = view->prepared->header->settings.spike_thresh;
    curve.marks[curve.mark_count++] = bins_each_side(view);
    return curve;
}

static Curve look_at_gaussian(View *view) {
    const GaussianShape *shape = &view->prepared->plan.gaussian;
    view->watched = (Run){0, view->at->spectra};
    view->unit = mean_of(watch(view, view->bin), view->watched.count) * view->signal->mean_power;
    double centre = floor(signal_seconds(view->prepared->header, view->signal) /
                          view->prepared->plan.duration * shape->points);
    double height = view->signal->peak_power / view->signal->mean_power;
    for (uint32_t i = 0; i < shape->points; i++)
        view->fit[i] = 1 + height * gaussian_weight(shape, (uint32_t)fmin(fabs(i - centre), shape->points));
    Curve curve = bin_curve(view, view->bin);
    curve.fit = view->fit;
    return curve;
}

static Curve look_at_pulse(View *view) {
    view->watched =
        (Run){segment_start(view->at, view->location.likeliest.segment), view->at->segment_length};
    view->unit = mean_of(watch(view, view->bin), view->watched.count);
    Curve curve = bin_curve(view, view->bin);
    view->turn = (uint32_t)((highest_of(curve.values, curve.count) + (curve.count + 1) / 2) % curve.count);
    curve = bin_curve(view, view->bin);
    curve.threshold = 1 + view->signal->thresh * view->signal->peak_power / view->signal->snr;
    curve.marks[curve.mark_count++] = highest_of(curve.values, curve.count);
    return curve;
}

// A printed time fits several trios. The likeliest has the stated peak, and after that the strongest trough.
static double trio_merit(const Curve *curve, const size_t trio[MOST_MARKS], double peak) {
    double weakest = INFINITY, strongest = 0;
    for (size_t i = 0; i < MOST_MARKS; i++) {
        weakest = fmin(weakest, curve->values[trio[i]]);
        strongest = fmax(strongest, curve->values[trio[i]]);
    }
    return fabs(strongest - peak) < 1e-4 * peak ? weakest : weakest - peak;
}

static void mark_triplet(Curve *curve, Run starts, size_t span, double peak) {
    for (size_t first = starts.first; first < starts.first + starts.count && first + span < curve->count;
         first++) {
        for (size_t middle = first + span / 2; middle <= first + (span + 1) / 2; middle++) {
            const size_t trio[MOST_MARKS] = {first, middle, first + span};
            if (curve->mark_count && trio_merit(curve, trio, peak) <= trio_merit(curve, curve->marks, peak))
                continue;
            memcpy(curve->marks, trio, sizeof trio);
            curve->mark_count = MOST_MARKS;
        }
    }
}

static Curve look_at_triplet(View *view) {
    double span = fmin(round(2 * fabs(view->signal->period) / view->spectrum_seconds), view->at->spectra);
    double first =
        round(signal_seconds(view->prepared->header, view->signal) / view->spectrum_seconds - 0.5 - span / 2);
    double doubt = round(TIME_STEP / view->spectrum_seconds),
           margin = fmax(span / 2, SPECTRA_EACH_SIDE) + doubt;
    view->watched = run_within(first - margin, first + span + margin, view->at->spectra);
    view->unit = view->signal->mean_power;
    Curve curve = bin_curve(view, view->bin);
    curve.threshold = view->prepared->header->settings.triplet_thresh;
    first -= view->watched.first;
    mark_triplet(&curve, run_within(first - doubt, first + doubt, view->watched.count), (size_t)span,
                 view->signal->peak_power);
    return curve;
}

static bool print_neighbours(Json *json, View *view, Error *error) {
    double cells[MOST_ROWS * (2 * BINS_EACH_SIDE + 1)];
    Picture picture = {cells, .columns = 2 * bins_each_side(view) + 1, .across = neighbours_hz(view)};
    for (uint32_t column = 0; column < picture.columns; column++) {
        Curve curve = bin_curve(view, neighbour(view, column));
        curve_thin(&curve, MOST_ROWS);
        picture.rows = (uint32_t)curve.count;
        picture.down = curve.across;
        for (size_t row = 0; row < curve.count; row++)
            cells[row * picture.columns + column] = curve.values[row];
    }
    return picture_print(json, "picture", &picture, error);
}

static bool print_narrowband(Json *json, View *view, Error *error) {
    static Curve (*const look_at[SIGNAL_KINDS])(View *) = {[SPIKE] = look_at_spike,
                                                           [GAUSSIAN] = look_at_gaussian,
                                                           [PULSE] = look_at_pulse,
                                                           [TRIPLET] = look_at_triplet};
    if (!spectra_keep_pair(view->spectra, view->drift_rate, view->at->length, error)) return false;
    Curve curve = look_at[view->signal->kind](view);
    curve_print(json, "curve", &curve);
    return print_neighbours(json, view, error);
}

// Delay 0 is only the spectrum's own power, and is left out.
static void print_delays(Json *json, const char *name, View *view, uint32_t each_side) {
    uint32_t length = view->at->length, delays = length / 2 - 1;
    double sample_rate = view->prepared->header->sample_rate;
    const double *power =
        spectra_autocorrelation(view->spectra, view->drift_rate, length, view->location.likeliest.row);
    view->unit = mean_of(power, length / 2) / 2;
    double peak = run_within(round(view->signal->delay * sample_rate) - 1, 0, delays).first;
    Run shown = run_within(peak - each_side, peak + each_side, delays);
    Range seconds = {(shown.first + 0.5) / sample_rate, (shown.first + shown.count + 0.5) / sample_rate};
    Curve curve = curve_of(view, power + 1 + shown.first, shown.count, 1, seconds);
    curve.threshold = view->prepared->header->settings.autocorr_thresh;
    curve.marks[curve.mark_count++] = (size_t)peak - shown.first;
    curve_print(json, name, &curve);
}

static bool print_figures(Json *json, View *view, Error *error) {
    if (view->signal->kind != AUTOCORR) return print_narrowband(json, view, error);
    print_delays(json, "curve", view, view->at->length);
    print_delays(json, "zoom", view, DELAYS_EACH_SIDE);
    return true;
}

static bool print_track(Json *json, const Prepared *prepared, const Signal *signal, Error *error) {
    const Header *header = prepared->header;
    Strips *strips = allocate(1, sizeof *strips, error);
    if (!strips) return false;
    double start = julian_to_seconds(header->start_julian_date);
    strips->path = path_of_signal(header, signal);
    strips->bin_hz = strips_bin_hz(&strips->path, signal->width, header->sample_rate);
    strips->times[strips->count++] = (Range){start, start + searched_samples(header) / header->sample_rate};
    Dedrifted dedrifted;
    bool printed = dedrift(header, prepared->samples, &strips->path, whole_band(header), strips->bin_hz,
                           &dedrifted, error);
    if (printed) strips_add(strips, 0, &dedrifted);
    printed = printed && strips_print(json, strips, start, error);
    free(dedrifted.power);
    free(strips);
    return printed;
}

static bool print_classic(Json *json, const Prepared *prepared, const Signal *signal, Error *error) {
    View view = {prepared, signal, .spectrum_seconds = signal->fft_len / prepared->header->sample_rate};
    if (!locate_signal(prepared->header, &prepared->plan, signal, &view.location, error)) return false;
    Pair pair = prepared->plan.pairs[view.location.likeliest.pair];
    view.at = &prepared->plan.lengths[pair.log_length];
    view.drift_rate = pair_drift_rate(&prepared->plan, pair);
    view.bin = view.location.likeliest.row;
    view.scratch = allocate(view.at->length + view.at->spectra, sizeof(double), error);
    view.spectra = view.scratch ? spectra_create(prepared, view.at->length, error) : NULL;
    bool printed = view.spectra && print_figures(json, &view, error);
    spectra_destroy(view.spectra);
    free(view.scratch);
    return printed;
}

bool evidence_print(Json *json, const char *name, const Prepared *prepared, const Signal *signal,
                    Error *error) {
    json_open(json, name, '{');
    bool printed = (signal->kind == TRACK ? print_track : print_classic)(json, prepared, signal, error);
    json_close(json, '}');
    return printed;
}
