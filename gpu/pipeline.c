#include "gpu/pipeline.h"

#include <sys/param.h>

enum { ARENA_PARTS = 3, POWER_BYTES = 4 };

static const Precision HALF_PRECISION = {HALF_PRECISION_RELATIVE, HALF_PRECISION_LEAKAGE};

// A kind of set, and what it takes of the arena for each rate.
typedef struct {
    PairSet set;
    Needs needs;
    size_t power_bytes, mean_bytes;
} SetPlan;

static SetPlan plan_sets(const Resident *resident, const Run *run) {
    const LengthPlan *at = &resident->prepared->plan.lengths[run->log_length];
    PairSet set = resident_set(resident);
    set.length = at->length;
    set.spectra = at->spectra;
    set.log_length = run->log_length;
    set.segment_length = at->segment_length;
    set.segment_advance = at->segment_advance;
    set.segment_count = at->segment_count;
    set.fold_levels = at->fold_levels;
    set.spikes = at->spikes;
    set.autocorrelations = at->autocorrelations;
    set.gaussians = at->gaussians;
    set.triplets = at->triplets;
    set.pulses = run->pulses;
    set.keeps_power = at->gaussians || at->triplets || run->pulses;
    set.in_half = run->in_half;
    set.careful = run->careful;
    if (run->in_half) set.precision = HALF_PRECISION, set.unit = half_unit(run->log_length);
    set.fold_scale_error = resident->fold_scale_error[run->log_length];
    Needs needs = resident->device->stages->plan(resident->device, &set);
    return (SetPlan){
        .set = set,
        .needs = needs,
        .power_bytes = set.keeps_power ? (size_t)POWER_BYTES << set.log_samples : 0,
        .mean_bytes = set.pulses ? sizeof(float) * at->segment_count * at->length * lanes_of(&set) : 0,
    };
}

static size_t bytes_a_rate(const SetPlan *plan) {
    return plan->needs.scratch_bytes_a_rate + plan->power_bytes + plan->mean_bytes;
}

static size_t fixed_bytes(const SetPlan *plan) {
    return plan->needs.scratch_bytes + (size_t)ARENA_PARTS * ARENA_ALIGNMENT;
}

static size_t most_rates(const SetPlan *plan) {
    return MAX(plan->needs.most_points >> plan->set.log_samples, 1);
}

static size_t second_look_bytes(const Resident *resident) {
    return sizeof(float) * DOUBTS_A_LAUNCH * resident->prepared->plan.gaussian.points;
}

ArenaRange pipeline_arena_range(const Resident *resident) {
    ArenaRange range = {second_look_bytes(resident), second_look_bytes(resident)};
    for (int log_length = 0; log_length < LOG_LENGTHS; log_length++) {
        const LengthPlan *at = &resident->prepared->plan.lengths[log_length];
        range.most = MAX(range.most, sharing_arena_bytes(resident, (unsigned)log_length));
        for (int careful = 0; careful < 2 && at->pair_count > 0; careful++) {
            SetPlan plan =
                plan_sets(resident, &(Run){.log_length = (uint8_t)log_length,
                                           .pulses = at->pulse_pair_count > 0,
                                           .careful = careful,
                                           .in_half = runs_in_half(resident->device, at, careful)});
            size_t rates = MIN(most_rates(&plan), at->pair_count);
            range.least = MAX(range.least, fixed_bytes(&plan) + bytes_a_rate(&plan));
            range.most = MAX(range.most, fixed_bytes(&plan) + bytes_a_rate(&plan) * rates);
        }
    }
    return range;
}

uint32_t proposal_room(const Workspace *workspace) {
    return (uint32_t)((workspace->findings.bytes - sizeof(Findings)) / sizeof(Proposal));
}

static size_t rates_that_fit(const Workspace *workspace, const SetPlan *plan) {
    size_t rates = most_rates(plan), sums_a_rate = (size_t)lanes_of(&plan->set) * plan->set.spectra;
    if (bytes_a_rate(plan) > 0)
        rates = MIN(rates, (workspace->arena.bytes - fixed_bytes(plan)) / bytes_a_rate(plan));
    return plan->needs.sums ? MIN(rates, workspace->sums.bytes / sizeof(SpectrumSums) / sums_a_rate) : rates;
}

static Operands operands_in(const Resident *resident, const Workspace *workspace, unsigned log_length) {
    Operands at = resident_operands(resident, log_length);
    at.rates = workspace->rates.start;
    at.findings = workspace->findings.start;
    at.sums = workspace->sums.start;
    at.floors = workspace->floors.start;
    at.scratch = workspace->arena.start;
    return at;
}

static void run_stage(Queue *queue, QueueStage *kernels, Stage stage, const PairSet *set,
                      const Operands *at) {
    queue_stage(queue, kernels, set, at);
    queue_lap(queue, stage);
}

void conclude_spectra(Queue *queue, const PairSet *set, const Operands *at) {
    size_t sums = (size_t)set->rate_count * set->spectra * lanes_of(set);
    queue_launch(
        queue,
        &(Launch){
            KERNEL_conclude_spectra, grid_for(sums), set, sizeof *set, {at->rates, at->sums, at->findings}});
}

static void run_set(Queue *queue, const SetPlan *plan, const Operands *at) {
    const Stages *stages = queue->device->stages;
    const PairSet *set = &plan->set;
    queue_stage(queue, stages->spectra, set, at);
    if (plan->needs.sums) conclude_spectra(queue, set, at);
    queue_lap(queue, STAGE_SPECTRA);
    if (set->gaussians) run_stage(queue, stages->gaussians, STAGE_GAUSSIANS, set, at);
    if (set->triplets || set->pulses) run_stage(queue, stages->segments, STAGE_TRIPLETS, set, at);
    if (set->pulses) run_stage(queue, stages->folds, STAGE_PULSES, set, at);
}

static void run_in_sets(const Resident *resident, const Workspace *workspace, const Run *run) {
    SetPlan plan = plan_sets(resident, run);
    plan.set.proposal_room = proposal_room(workspace);
    size_t most = rates_that_fit(workspace, &plan);
    Operands at = operands_in(resident, workspace, run->log_length);
    at.power = carve(&at.scratch, plan.power_bytes * most);
    at.means = carve(&at.scratch, plan.mean_bytes * most);
    for (size_t first = 0; first < run->rate_count; first += most) {
        at.rates.offset = (run->first_rate + first) * sizeof(Rate);
        plan.set.rate_count = (uint32_t)MIN(most, run->rate_count - first);
        run_set(workspace->queue, &plan, &at);
    }
}

void pipeline_run(const Resident *resident, const Workspace *workspace, const RateList *list, Bars bars) {
    bool doubts = false;
    queue_lap(workspace->queue, STAGE_COUNT);
    for (const Run *run = list->runs; run < list->runs + list->run_count; run++) {
        if (run->node_count > 0)
            run_shared(resident, workspace, run, bars);
        else
            run_in_sets(resident, workspace, run);
        doubts |= run->in_half && resident->prepared->plan.lengths[run->log_length].gaussians;
    }
    if (!doubts) return;
    PairSet set = resident_set(resident);
    set.proposal_room = proposal_room(workspace);
    Operands at = operands_in(resident, workspace, 0);
    run_stage(workspace->queue, resident->device->half_path->second_look, STAGE_GAUSSIANS, &set, &at);
}
