#include "tests/client/oracle.h"

#include "client/examine.h"
#include "client/folds.h"
#include "client/science/gaussian_model.h"
#include "tests/unit.h"

typedef struct {
    Examiner *examiner;
    Result result;
    double to_beat[CLASSIC_KINDS];
    bool gate_closed, gaussian_reported;
    Sighting pulse; // the segment's leader, if it is reportable
    Error error;
} Oracle;

static bool see(void *context, const Sighting *sighting) {
    Oracle *oracle = context;
    SignalKind kind = sighting->signal.kind;
    bool may_be_best = sighting->reportable || kind != GAUSSIAN || !oracle->gaussian_reported;
    if (may_be_best && sighting->rank > oracle->to_beat[kind]) {
        oracle->to_beat[kind] = sighting->rank;
        oracle->result.best[kind] = sighting->signal;
        oracle->result.has_best[kind] = true;
    }
    if (!sighting->reportable) return true;
    oracle->gaussian_reported |= kind == GAUSSIAN;
    if (kind != PULSE) return result_append(&oracle->result, &sighting->signal, &oracle->error);
    if (!oracle->pulse.reportable || sighting->excess > oracle->pulse.excess) oracle->pulse = *sighting;
    return true;
}

static void visit(Oracle *oracle, Place place) {
    examine(oracle->examiner, &place, &oracle->gate_closed, (Witness){see, oracle});
}

static void fold_segment(Oracle *oracle, Place place, uint32_t n) {
    oracle->pulse.reportable = false;
    for (uint32_t terms = 3; terms <= 5; terms++)
        for (uint32_t span = (terms - 1) * n / terms; span > (terms - 1) * n / (terms + 1); span--) {
            uint32_t folds = group_code((FoldGroup){terms, span / (terms - 1)});
            if (folds == place.folds) continue;
            place.folds = folds;
            visit(oracle, place);
        }
    if (oracle->pulse.reportable)
        assert_true(result_append(&oracle->result, &oracle->pulse.signal, &oracle->error));
}

static void search_pair(Oracle *oracle, const Plan *plan, uint32_t index) {
    Pair pair = plan->pairs[index];
    const LengthPlan *at = &plan->lengths[pair.log_length];
    assert_true(spectra_keep_pair(examiner_spectra(oracle->examiner), pair_drift_rate(plan, pair), at->length,
                                  &oracle->error));
    for (uint32_t spectrum = 0; spectrum < at->spectra; spectrum++) {
        if (at->spikes) visit(oracle, (Place){SPIKE, index, spectrum, 0, 0});
        if (at->autocorrelations) visit(oracle, (Place){AUTOCORR, index, spectrum, 0, 0});
    }
    for (uint32_t bin = 1; at->gaussians && bin < at->length; bin++)
        visit(oracle, (Place){GAUSSIAN, index, bin, 0, 0});
    for (uint32_t bin = 1; bin < at->length; bin++)
        for (uint32_t segment = 0; segment < at->segment_count; segment++) {
            if (at->triplets) visit(oracle, (Place){TRIPLET, index, bin, segment, 0});
            if (pair.pulses) fold_segment(oracle, (Place){PULSE, index, bin, segment, 0}, at->segment_length);
        }
}

Result search_every_place(const Prepared *prepared) {
    Oracle oracle = {.to_beat[GAUSSIAN] = LEAST_GAUSSIAN_SCORE};
    oracle.examiner = examiner_create(prepared, &oracle.error);
    assert_non_null(oracle.examiner);
    for (uint32_t index = 0; index < prepared->plan.pair_count; index++)
        search_pair(&oracle, &prepared->plan, index);
    examiner_destroy(oracle.examiner);
    return oracle.result;
}
