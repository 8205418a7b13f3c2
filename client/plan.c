#include "client/plan.h"

#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "client/folds.h"
#include "dsp/elementary.h"
#include "dsp/gamma.h"
#include "workunits/limits.h"

static const double HALF_POWER_WIDTH_IN_SIGMAS = 2.35482, DEFAULT_NULL_CHI_SQ_THRESH = 1.89;

// How the telescope moved, which decides what can be searched for.
typedef struct {
    bool sweeps;         // the beam drifts across the sky at a usable rate
    double beams;        // beam widths crossed, at least 1
    double beam_seconds; // the time that a source spends in the beam
} Motion;

// One length's drift rates, from 0 outward.
typedef struct {
    double step, limit, rate;
    uint32_t steps_taken;
    int32_t index; // of `rate` on the common grid; WALK_OVER past the limit
    uint32_t pulses_every;
} Walk;

enum { WALK_OVER = INT32_MAX };

// Segments of one beam or more put a spectrum in 20 at most. Shorter ones can overlap without bound.
enum { MOST_SEGMENTS_A_SPECTRUM = 32 };

static double round_half_up(double x) {
    return floor(x + 0.5);
}

static uint32_t saturate(double x) {
    return x < UINT32_MAX ? (uint32_t)fmax(x, 0) : UINT32_MAX;
}

static bool is_enabled(const Header *header, uint32_t length) {
    return header->settings.analysis_fft_lengths & length;
}

static Motion motion_of(const Header *header, const Plan *plan) {
    double slew = header->angle_range / plan->duration;
    return (Motion){
        .sweeps = slew > 0 && header->settings.pot_min_slew <= slew && slew <= header->settings.pot_max_slew,
        .beams = fmax(header->angle_range / plan->beam, 1),
        .beam_seconds =
            header->angle_range > 0 ? plan->duration / header->angle_range * plan->beam : INFINITY,
    };
}

// Whether all the power of a segment, put into one fold, would pass its threshold.
static bool pulse_is_possible(const Header *header, Motion motion, uint32_t length) {
    double spectra = (double)header->sample_count / length;
    double n = round_half_up(spectra / (header->settings.pulse_beams * motion.beams));
    double width = floor((floor(n / 2) + 1) / 2);
    return width >= 1 && inverse_log_gamma_tail(3, -header->settings.pulse_thresh - exact_log(width)) <= n;
}

static void find_pulse_lengths(const Header *header, Motion motion, Plan *plan) {
    const Settings *settings = &header->settings;
    double samples = header->sample_count;
    double longest = floor(samples / (settings->pulse_min * motion.beams * settings->pulse_beams));
    plan->shortest_pulse_length =
        saturate(ceil(samples / (settings->pulse_max * motion.beams * settings->pulse_beams)));
    plan->longest_pulse_length = saturate(fmin(longest, settings->pulse_fft_max));
    for (uint32_t length = MIN_FFT_LENGTH; length <= header->sample_count; length *= 2)
        if (is_enabled(header, length) && length <= plan->longest_pulse_length &&
            pulse_is_possible(header, motion, length))
            plan->longest_useful_pulse_length = length;
}

static GaussianShape gaussian_shape(const Header *header, const Plan *plan) {
    const Settings *settings = &header->settings;
    uint32_t points = settings->gauss_pot_length;
    double sigma = to_single(plan->beam / HALF_POWER_WIDTH_IN_SIGMAS / (header->angle_range / points));
    double null_thresh = settings->gauss_null_chi_sq_thresh;
    return (GaussianShape){
        .points = points,
        .sigma = sigma,
        .half_width = saturate(fmin(round_half_up(sigma), points)),
        .edge = saturate(fmin(round_half_up(settings->pot_t_offset * sigma), points)),
        .null_chi_sq_thresh = null_thresh != 0 ? null_thresh : DEFAULT_NULL_CHI_SQ_THRESH,
    };
}

// Whether the length is planned for Gaussians, which sets its drift step and thins out its pulses.
static bool suits_gaussians(const Header *header, Motion motion, uint32_t length) {
    return motion.sweeps && length <= header->sample_count / header->settings.gauss_pot_length;
}

// A beam too wide for the profile leaves no centre with a base. Nothing could then close the gate, and
// screens would send every bright bin of the workunit.
static bool has_room_for_a_fit(const GaussianShape *shape) {
    return 2 * shape->edge < shape->points && shape->edge + 2 * shape->half_width + 1 < shape->points;
}

static void cut_segments(const Header *header, const Plan *plan, LengthPlan *at) {
    const Settings *settings = &header->settings;
    double duration = to_single(plan->duration);
    double beams_a_second = to_single(to_single(header->angle_range / duration) / plan->beam);
    double in_beam = beams_a_second * duration < settings->pulse_beams
                         ? at->spectra
                         : at->spectra / duration / beams_a_second;
    uint32_t n = saturate(fmin(round_half_up(in_beam * settings->pulse_beams), at->spectra));
    at->segment_length = n;
    at->segment_advance = saturate(fmax(n - round_half_up(in_beam * settings->pot_overlap_factor), 1));
    at->segment_count = (at->spectra - n + at->segment_advance - 1) / at->segment_advance + 1;
    at->fold_levels = 1;
    for (uint32_t enough = 32; enough <= n; enough *= 2) at->fold_levels++;
}

static LengthPlan plan_length(const Header *header, const Plan *plan, Motion motion, uint32_t length) {
    const Settings *settings = &header->settings;
    LengthPlan at = {
        .length = length,
        .spectra = header->sample_count / length,
        .spikes = settings->spikes_per_spectrum > 0 && length >= ceil(settings->spike_thresh),
        .autocorrelations = settings->autocorr_per_spectrum > 0 && length == settings->autocorr_fftlen,
        .gaussians = suits_gaussians(header, motion, length) && has_room_for_a_fit(&plan->gaussian),
    };
    cut_segments(header, plan, &at);
    at.triplets = at.segment_length >= fmax(settings->triplet_min, ceil(3 * settings->triplet_thresh)) &&
                  at.segment_length <= settings->triplet_max;
    return at;
}

static double drift_step(const Header *header, const Plan *plan, Motion motion, const LengthPlan *at) {
    const Settings *settings = &header->settings;
    double spectrum_seconds = plan->duration / at->spectra, span = spectrum_seconds;
    if (suits_gaussians(header, motion, at->length))
        span = 2 * motion.beam_seconds;
    else if (at->length <= plan->longest_pulse_length && at->spectra >= settings->triplet_min)
        span = fmin(motion.beam_seconds, plan->beam / settings->pot_min_slew);
    return settings->chirp_resolution / (span * spectrum_seconds);
}

static Walk start_walk(const Header *header, const Plan *plan, Motion motion, const LengthPlan *at) {
    // Every range takes the same steps from 0, so the widest one holds the others.
    Walk walk = {.step = drift_step(header, plan, motion, at),
                 .limit = settings_drift_limit(&header->settings, at->length)};
    walk.index = walk.limit >= 0 ? 0 : WALK_OVER;
    // With pulse_beams below 1, a length in this range can have segments too short to fold, or empty ones.
    if (plan->shortest_pulse_length <= at->length && at->length <= plan->longest_useful_pulse_length &&
        at->segment_length >= FEWEST_TERMS)
        walk.pulses_every = !motion.sweeps ? 1 : suits_gaussians(header, motion, at->length) ? 2 : 0;
    return walk;
}

static void advance(Walk *walk, double grid_step) {
    for (int32_t last = walk->index; walk->index == last; walk->steps_taken++) {
        walk->rate += walk->step;
        walk->index = walk->rate <= walk->limit ? (int32_t)round_half_up(walk->rate / grid_step) : WALK_OVER;
    }
}

static bool check_overlaps(const Plan *plan, const Walk *walks, Error *error) {
    for (int log_length = 0; log_length < LOG_LENGTHS; log_length++) {
        const LengthPlan *at = &plan->lengths[log_length];
        if (walks[log_length].index == WALK_OVER || !(at->triplets || walks[log_length].pulses_every))
            continue;
        double overlap = (double)at->segment_count * at->segment_length / at->spectra;
        if (overlap > MOST_SEGMENTS_A_SPECTRUM)
            return FAIL(error, ERROR_INPUT,
                        "each spectrum of length %u would lie in %.0f segments, and the limit is %d: "
                        "lower pot_overlap_factor or raise pulse_beams",
                        at->length, ceil(overlap), MOST_SEGMENTS_A_SPECTRUM);
    }
    return true;
}

// Refuses a plan that is too large before making it.
static bool count_pairs(const Plan *plan, const Walk *walks, size_t *most, Error *error) {
    double pairs = 0, widest = 0;
    if (!(plan->drift_step > 0 && isfinite(plan->drift_step)))
        return FAIL(error, ERROR_INPUT, "chirp_resolution, pot_min_slew and the beam give a drift step of %g",
                    plan->drift_step);
    for (int log_length = 0; log_length < LOG_LENGTHS; log_length++) {
        if (walks[log_length].index == WALK_OVER) continue;
        pairs += 1 + 2 * floor(walks[log_length].limit / walks[log_length].step);
        widest = fmax(widest, walks[log_length].limit / plan->drift_step);
    }
    if (pairs == 0) return FAIL(error, ERROR_INPUT, "no chirp_parameter_t names an enabled FFT length");
    if (!(pairs <= MAX_PAIRS))
        return FAIL(error, ERROR_INPUT,
                    "the plan has %.3g pairs of drift rate and FFT length, and the limit is %d: "
                    "lower chirp_limit or raise chirp_resolution",
                    pairs, MAX_PAIRS);
    if (!(widest < WALK_OVER / 2.0))
        return FAIL(error, ERROR_INPUT, "chirp_limit is %.3g drift steps, and the limit is 2^30", widest);
    *most = (size_t)pairs + (size_t)2 * LOG_LENGTHS; // rounding in the walk may add a step
    return true;
}

static void add_pair(Plan *plan, Pair pair) {
    LengthPlan *at = &plan->lengths[pair.log_length];
    plan->pairs[plan->pair_count++] = pair;
    at->pair_count++;
    at->pulse_pair_count += pair.pulses;
    if (at->length > plan->longest_length) plan->longest_length = at->length;
}

// Adds the pairs of the nearest rate that any walk has yet to reach. False when all are over.
static bool add_next_rate(Plan *plan, Walk *walks) {
    int32_t index = WALK_OVER;
    for (int log_length = 0; log_length < LOG_LENGTHS; log_length++)
        if (walks[log_length].index < index) index = walks[log_length].index;
    if (index == WALK_OVER) return false;

    size_t first = plan->pair_count;
    for (int log_length = 0; log_length < LOG_LENGTHS; log_length++) {
        Walk *walk = &walks[log_length];
        if (walk->index != index) continue;
        add_pair(plan, (Pair){index, (uint8_t)log_length,
                              walk->pulses_every && walk->steps_taken % walk->pulses_every == 0});
        advance(walk, plan->drift_step);
    }
    for (size_t i = first, end = plan->pair_count; index > 0 && i < end; i++)
        add_pair(plan, (Pair){-index, plan->pairs[i].log_length, plan->pairs[i].pulses});
    return true;
}

bool plan_create(const Header *header, Plan *plan, Error *error) {
    *plan = (Plan){
        .duration = header_duration(header),
        .beam = header_beam(header),
        .drift_step = INFINITY,
    };
    if (!track_plan_create(header, &plan->tracks, error)) return false;
    if (plan->tracks.pass_count && !header->settings.analysis_fft_lengths) return true;
    Motion motion = motion_of(header, plan);
    find_pulse_lengths(header, motion, plan);
    if (motion.sweeps) plan->gaussian = gaussian_shape(header, plan);

    Walk walks[LOG_LENGTHS];
    for (int log_length = 0; log_length < LOG_LENGTHS; log_length++) {
        walks[log_length] = (Walk){.index = WALK_OVER};
        if (!is_enabled(header, 1U << log_length)) continue;
        plan->lengths[log_length] = plan_length(header, plan, motion, 1U << log_length);
        walks[log_length] = start_walk(header, plan, motion, &plan->lengths[log_length]);
        plan->drift_step = fmin(plan->drift_step, walks[log_length].step);
    }

    size_t most_pairs;
    if (!count_pairs(plan, walks, &most_pairs, error) || !check_overlaps(plan, walks, error)) return false;
    plan->pairs = allocate(most_pairs, sizeof(Pair), error);
    if (!plan->pairs) return false;
    while (add_next_rate(plan, walks)) continue;
    return true;
}

void plan_free(Plan *plan) {
    free(plan->pairs);
    *plan = (Plan){0};
}

static int in_search_order(const void *first, const void *second) {
    const Pair *a = first, *b = second;
    if (abs(a->drift_index) != abs(b->drift_index)) return abs(a->drift_index) - abs(b->drift_index);
    if (a->drift_index != b->drift_index) return a->drift_index > 0 ? -1 : 1;
    return a->log_length - b->log_length;
}

bool plan_find_pair(const Plan *plan, uint32_t length, double drift_rate, uint32_t *index) {
    double steps = drift_rate / plan->drift_step;
    bool on_grid = fabs(steps) < WALK_OVER / 2.0 && fabs(steps - round(steps)) <= 0.25;
    if (!on_grid || __builtin_popcount(length) != 1) return false;
    Pair wanted = {.drift_index = (int32_t)round(steps), .log_length = (uint8_t)__builtin_ctz(length)};
    const Pair *pair = bsearch(&wanted, plan->pairs, plan->pair_count, sizeof wanted, in_search_order);
    if (pair) *index = (uint32_t)(pair - plan->pairs);
    return pair;
}
