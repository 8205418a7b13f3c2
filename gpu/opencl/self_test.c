#include "gpu/opencl/self_test.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "client/plain_screen.h"
#include "client/soundness.h"
#include "client/tracks/tree.h"
#include "dsp/random.h"
#include "workunits/header_compose.h"
#include "workunits/synth.h"

// One length for deep folds, one for Gaussians, and one that takes two passes and shares its transforms.
enum { FOLDED_LENGTH = 16, FITTED_LENGTH = 256, LONG_LENGTH = 16384 };
// The judge is slow, so of the many rates at the long length it looks at only one in so many.
enum { RATES_APART = 29 };

// Noise passes the low one so often that the shared transforms hand on every rate, which tries their bound on
// autocorrelations but would hide a fault in that on spikes. So there is a round with the high one too.
static const double LOW_AUTOCORR_THRESH = 6.5, HIGH_AUTOCORR_THRESH = 18;

// Only what is reported is wanted.
static const Bars NO_BESTS = {INFINITY, INFINITY, INFINITY, INFINITY, false};

struct SelfTest {
    Workunit workunit;
    Prepared prepared;
    Spectra *spectra;
    Proposals signals;
    StripeOutput output;
};

// Noise passes these thresholds. The spikes are tones, faint enough for most rates to be cleared.
static bool make_workunit(Workunit *workunit, Error *error) {
    if (!synth_begin(workunit, MIN_SAMPLES, 0.42, 6, error)) return false;
    Settings *settings = &workunit->header.settings;
    settings->analysis_fft_lengths = FOLDED_LENGTH | FITTED_LENGTH | LONG_LENGTH;
    for (size_t i = 0; i < settings->chirp_count; i++)
        settings->chirps[i].fft_len_flags = settings->analysis_fft_lengths;
    settings->autocorr_fftlen = LONG_LENGTH;
    settings->autocorr_thresh = LOW_AUTOCORR_THRESH;
    settings->gauss_power_thresh = 1.5;
    settings->gauss_peak_power_thresh = 0.7;
    settings->gauss_null_chi_sq_thresh = 1;
    settings->pulse_thresh = 7;
    settings->triplet_thresh = 3.5;
    Injection tones[3];
    double drift_step = settings->chirp_resolution * pow(workunit->header.sample_rate / LONG_LENGTH, 2);
    for (int i = 0; i < 3; i++) {
        tones[i] = injection_default(INJECT_TONE, &workunit->header);
        tones[i].frequency *= i + 1;
        tones[i].drift = i * (i % 2 ? -RATES_APART : RATES_APART) * drift_step;
        tones[i].power /= 3;
    }
    return synth_finish(workunit, 1, tones, COUNT_OF(tones), error);
}

static bool screen_stripe(Screen *screen, const Stripe *stripe, StripeOutput *output, Error *error) {
    output->proposals.count = 0;
    return screen->submit(screen, stripe, error) && screen->collect(screen, output, error) &&
           (output->status == STRIPE_SCREENED || FAIL(error, ERROR_DEVICE, "it found far too much"));
}

static bool find_signals(SelfTest *test, Screen *plain, Error *error) {
    const Plan *plan = &test->prepared.plan;
    const Proposals *found = &test->output.proposals;
    for (uint32_t pair = 0; pair < plan->pair_count; pair++)
        if (plan->pairs[pair].drift_index % RATES_APART == 0 &&
            !(screen_stripe(plain, &(Stripe){pair, 1, .bars = NO_BESTS}, &test->output, error) &&
              proposals_append(&test->signals, found->items, found->count, error)))
            return false;
    return true;
}

SelfTest *self_test_create(Error *error) {
    SelfTest *test = allocate(1, sizeof *test, error);
    Screen *plain = plain_screen_create(error);
    bool made = test && plain && make_workunit(&test->workunit, error) &&
                prepare_workunit(&test->workunit, &test->prepared, error) &&
                plain->load(plain, &test->prepared, (StopToken){0}, error) &&
                find_signals(test, plain, error);
    if (plain) plain->destroy(plain);
    if (made) test->spectra = spectra_create(&test->prepared, LONG_LENGTH, error);
    if (made && test->spectra) return test;
    self_test_destroy(test);
    return NULL;
}

void self_test_destroy(SelfTest *test) {
    if (!test) return;
    spectra_destroy(test->spectra);
    proposals_free(&test->signals);
    proposals_free(&test->output.proposals);
    prepared_free(&test->prepared);
    workunit_free(&test->workunit);
    free(test);
}

static int by_place(const void *a, const void *b) {
    return place_compare(&((const Proposal *)a)->place, &((const Proposal *)b)->place);
}

static bool all_were_sent(const SelfTest *test, uint32_t pair_count, Proposals *sent, Error *error) {
    if (sent->count == 0) return FAIL(error, ERROR_DEVICE, "it found nothing");
    qsort(sent->items, sent->count, sizeof(Proposal), by_place);
    for (const Proposal *signal = test->signals.items; signal < test->signals.items + test->signals.count;
         signal++) {
        if (signal->place.pair >= pair_count) break;
        if (signal->place.kind == AUTOCORR && signal->value < test->workunit.header.settings.autocorr_thresh)
            continue;
        const Proposal *match = bsearch(signal, sent->items, sent->count, sizeof(Proposal), by_place);
        if (!match)
            return FAIL(error, ERROR_DEVICE, "it missed a signal (%s, FFT length %u)",
                        signal_kind_name(signal->place.kind),
                        1U << test->prepared.plan.pairs[signal->place.pair].log_length);
        if (!proposal_is_borne_out(match, signal->value, true, error)) return false;
    }
    return true;
}

static bool check_pairs(SelfTest *test, Screen *screen, uint32_t pair_count, double autocorr_thresh,
                        Error *error) {
    test->workunit.header.settings.autocorr_thresh = autocorr_thresh;
    Stripe stripe = {0, pair_count, NO_BESTS, .probe = choose_probe(&test->prepared.plan, 0, pair_count, 0)};
    bool passed = screen->load(screen, &test->prepared, (StopToken){0}, error) &&
                  screen_stripe(screen, &stripe, &test->output, error) &&
                  output_is_sound(&test->prepared, test->spectra, &stripe, &test->output, error) &&
                  all_were_sent(test, pair_count, &test->output.proposals, error);
    screen->unload(screen);
    return passed;
}

static int by_bytes(const void *a, const void *b) {
    return memcmp(a, b, sizeof(TreeTrack));
}

static bool are_the_same_tracks(TreeTracks *a, TreeTracks *b) {
    if (a->count != b->count || a->count == 0) return false;
    qsort(a->items, a->count, sizeof(TreeTrack), by_bytes);
    qsort(b->items, b->count, sizeof(TreeTrack), by_bytes);
    return memcmp(a->items, b->items, a->count * sizeof(TreeTrack)) == 0;
}

// A few shears of random cells, with no threshold, so that every box sends its best track. The sums are whole
// numbers, and must be the CPU's exactly.
static bool check_tracks(Header header, Screen *screen, Error *error) {
    enum { SPECTRA = 32, CELLS = 2 * MIN_SAMPLES, SUMMED_CELLS = 2 * TRACK_BOX, DRIFT_LIMIT = 150 };
    TrackPlan plan;
    TrackPass pass;
    settings_add_tracks(&header.settings, DRIFT_LIMIT, header_duration(&header) / SPECTRA, true);
    Cell *cells = track_plan_create(&header, &plan, error) ? allocate(CELLS, sizeof *cells, error) : NULL;
    if (!cells) return false;
    for (uint64_t i = 0; i < CELLS; i++)
        cells[i] = (Cell){(int8_t)(random_at(1, i) % 31 - 15), (int8_t)(random_at(2, i) % 31 - 15)};
    for (uint32_t i = 0; i < plan.span_count; i++) plan.spans[i].threshold = 1;
    track_pass_init(&pass, &plan, plan.pass_count - 1);
    pass.cells = cells;
    pass.cell_count = SUMMED_CELLS;

    TreeTracks right = {0}, sent = {0};
    bool passed =
        tree_sum_pass(&pass, (TreeOptions){.threads = 1}, (StopToken){0}, &right, error) &&
        screen->sum_tracks(screen, &pass, (StopToken){0}, &sent, error) &&
        (are_the_same_tracks(&right, &sent) || FAIL(error, ERROR_DEVICE, "it summed tracks wrongly"));
    free(right.items);
    free(sent.items);
    free(cells);
    return passed;
}

bool self_test_run(SelfTest *test, Screen *screen, SelfTestPart part, Error *error) {
    uint32_t all = (uint32_t)test->prepared.plan.pair_count;
    if (part == SELF_TEST_FOLDS) return check_pairs(test, screen, 1, HIGH_AUTOCORR_THRESH, error);
    return check_pairs(test, screen, all, HIGH_AUTOCORR_THRESH, error) &&
           check_pairs(test, screen, all, LOW_AUTOCORR_THRESH, error) &&
           check_tracks(test->workunit.header, screen, error);
}
