// The input is taken in rounds. In each, one thread reads the next round's samples while the others share out
// the first stage by time. When that has made a batch of hops, they share out the second stage by subband.
#include "recordings/pass.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/memory.h"
#include "dsp/random.h"
#include "recordings/conditioning.h"
#include "recordings/dropouts.h"

enum {
    HOPS_HELD = BATCH + 1,
    ROUND_SAMPLES = 1 << 16,
    SLICE_SAMPLES = 1 << 13, // less is not worth waking a thread for
    FEWEST_ROUND_STEPS = 8,
};

typedef struct {
    Sample *samples; // beginning with those that the last round's filters looked at too
    uint64_t first_step;
    size_t steps;
    bool is_last;
} Round;

struct Pass {
    const Layout *layout;
    const Subband *subbands;
    size_t count;
    PassTools tools;
    PolyphaseDesign design;
    size_t steps_a_hop, round_steps, slice_steps;
    Polyphase *bank;
    Channeliser *channeliser;
    Spool spool;

    Round current, next;
    Dropouts dropouts;
    HopBatch batch;
    PassProgress progress;

    // For each subband.
    uint32_t *places; // of its channel, in a step of the first stage
    Points *history;  // a ring of HOPS_HELD hops of that
    SubbandState *states;

    // For each thread.
    Points *steps;
    ConditioningRoom *rooms;
};

// The spare step keeps the rings from all falling on the same sets of a cache.
static size_t ring_length(const Pass *pass) {
    return HOPS_HELD * pass->steps_a_hop + 1;
}

// The step with which the batch that `step` is in ends.
static uint64_t batch_end(const Pass *pass, uint64_t step) {
    uint64_t hop = MAX(step / pass->steps_a_hop, 1);
    return ((hop - 1) / BATCH * BATCH + HOPS_HELD) * pass->steps_a_hop;
}

static bool read_next_round(Pass *pass, Error *error) {
    const Round *current = &pass->current;
    Round *next = &pass->next;
    size_t length = polyphase_step_length(pass->design), shared = polyphase_input_for(pass->design, 0);
    size_t kept = pass->progress.input ? shared : 0, got;
    memcpy(next->samples, current->samples + current->steps * length, kept * sizeof(Sample));
    next->first_step = current->first_step + current->steps;
    size_t steps = MIN(pass->round_steps, batch_end(pass, next->first_step) - next->first_step);
    size_t wanted = shared + steps * length - kept;
    Sample *fresh = next->samples + kept;
    if (!sample_reader_read(pass->tools.reader, fresh, wanted, &got, error) ||
        !dropouts_mend(&pass->dropouts, fresh, got, pass->progress.input, error))
        return false;
    // The conjugate is the swap of I and Q, but for a quarter turn of phase.
    for (size_t i = 0; pass->layout->is_mirrored && i < got; i++) fresh[i].im = -fresh[i].im;
    pass->progress.input += got;
    next->is_last = got < wanted;
    next->steps = kept + got > shared ? (kept + got - shared) / length : 0;
    return true;
}

ALSO_FOR_AVX2 static void filter_slice(Pass *pass, size_t slice, Points *channels) {
    const Round *round = &pass->current;
    size_t first = slice * pass->slice_steps, ring = ring_length(pass);
    for (size_t step = first; step < MIN(first + pass->slice_steps, round->steps); step++) {
        polyphase_step(pass->bank, round->samples + step * polyphase_step_length(pass->design), channels);
        Points *history = pass->history + (round->first_step + step) % (ring - 1);
        for (size_t i = 0; i < pass->count; i++, history += ring) {
            history->re = channels[pass->places[i]].re;
            history->im = channels[pass->places[i]].im;
            __builtin_prefetch(history + 1, 1, 2); // the rings are too many for the processor to foresee
        }
    }
}

static bool read_or_filter(void *context, size_t index, size_t worker, Error *error) {
    Pass *pass = context;
    if (index == 0) return pass->current.is_last || read_next_round(pass, error);
    filter_slice(pass, index - 1, pass->steps + worker * (pass->design.channels + BATCH));
    return true;
}

static void mark_blocks(HopBatch *batch, double first, double end, BlockState state) {
    for (size_t i = (size_t)fmax(first, 0); (double)i < fmin(end, sizeof batch->blocks); i++)
        batch->blocks[i] = (uint8_t)MAX(batch->blocks[i], state);
}

static void mark_dropouts(Pass *pass) {
    const Grid *grid = &pass->layout->grid;
    Dropouts *dropouts = &pass->dropouts;
    double block = BLOCK * dropouts->subband_sample;
    double start = (double)grid_input_at(grid, pass->batch.number * BATCH * HOP) - BLOCKS_A_HOP * block;
    memset(pass->batch.blocks, BLOCK_WHOLE, sizeof pass->batch.blocks);
    dropouts_forget(dropouts, (uint64_t)fmax(start - REACH * block, 0));
    for (size_t i = 0; i < dropouts->count; i++) {
        double taper = (double)dropouts_taper(dropouts, dropouts->items[i]) / block;
        double begin = ((double)dropouts->items[i].begin - start) / block;
        double end = ((double)dropouts->items[i].end - start) / block;
        if (taper == 0) continue;
        mark_blocks(&pass->batch, begin - taper, end + taper, BLOCK_TAPERED);
        mark_blocks(&pass->batch, ceil(begin), floor(end), BLOCK_LOST);
    }
}

static bool make_hops(void *context, size_t subband, size_t worker, Error *error) {
    Pass *pass = context;
    const HopBatch *batch = &pass->batch;
    Points *ring = pass->history + subband * ring_length(pass);
    const Points *hops[HOPS_HELD];
    for (size_t i = 0; i < HOPS_HELD; i++) {
        Points *hop = ring + (batch->number * BATCH + i) % HOPS_HELD * pass->steps_a_hop;
        if (i > batch->spectra) memset(hop, 0, pass->steps_a_hop * sizeof *hop);
        hops[i] = hop;
    }
    ConditioningRoom *room = &pass->rooms[worker];
    condition_batch(batch, &pass->states[subband], hops, room);
    size_t unfinished = batch->number == 0;
    return spool_store(&pass->spool, subband, pass->progress.output / HOP, batch->spectra - unfinished,
                       room->packed + unfinished * pass->spool.hop_size, error);
}

bool pass_advance(Pass *pass, Error *error) {
    uint64_t end = (pass->batch.number * BATCH + HOPS_HELD) * pass->steps_a_hop, steps = 0;
    while (steps < end && !pass->progress.has_ended) {
        Round spent = pass->current;
        pass->current = pass->next;
        pass->next = spent;
        size_t slices = (pass->current.steps + pass->slice_steps - 1) / pass->slice_steps;
        if (!workers_run(pass->tools.workers, 1 + slices, read_or_filter, pass, error)) return false;
        steps = pass->current.first_step + pass->current.steps;
        pass->progress.has_ended = pass->current.is_last;
    }
    uint64_t hops = steps / pass->steps_a_hop, before = pass->batch.number * BATCH;
    if (hops <= MAX(before + 1, HOPS_LOST)) return true;
    pass->batch.spectra = hops - before - 1;
    mark_dropouts(pass);
    bool usual[SUBBAND_BINS];
    layout_usual_passes(pass->layout, usual);
    make_margin_noise(&pass->batch, usual, pass->rooms);
    if (!workers_run(pass->tools.workers, pass->count, make_hops, pass, error)) return false;
    pass->progress.output = (hops - HOPS_LOST) * HOP;
    pass->batch.number++;
    return true;
}

static Treatment treatment_for(const SplitOptions *options) {
    if (options->settings->analysis_fft_lengths == 0) return LEAVE_FOR_TRACKS;
    return options->keep_level ? FLATTEN : FLATTEN_AND_LEVEL;
}

static bool make_room(Pass *pass, Error *error) {
    const SplitOptions *options = pass->layout->options;
    size_t input = polyphase_input_for(pass->design, pass->round_steps) + BATCH;
    return (pass->bank = polyphase_create(pass->design, error)) &&
           (pass->channeliser = channeliser_create(pass->design, pass->layout->grid.own_bins, error)) &&
           (pass->current.samples = allocate_aligned(input, sizeof(Sample), error)) &&
           (pass->next.samples = allocate_aligned(input, sizeof(Sample), error)) &&
           (pass->places = allocate(pass->count, sizeof *pass->places, error)) &&
           (pass->history = allocate_large(pass->count * ring_length(pass), sizeof(Points), error)) &&
           (pass->states = allocate_large(pass->count, sizeof(SubbandState), error)) &&
           (pass->steps = allocate_aligned(options->threads * (pass->design.channels + BATCH), sizeof(Points),
                                           error)) &&
           (pass->rooms = allocate_large(options->threads, sizeof(ConditioningRoom), error)) &&
           spool_open(&pass->spool, pass->tools.scratch_folder, HOP * options->bits / 4,
                      MIN(pass->layout->grid.longest, pass->layout->total) / HOP + BATCH, error);
}

static void begin_subbands(Pass *pass) {
    for (size_t i = 0; i < pass->count; i++) {
        const Subband *subband = &pass->subbands[i];
        pass->places[i] = (uint32_t)polyphase_place(pass->bank, subband->bank_channel);
        pass->states[i].seed = random_at(0, subband->number);
        layout_passes(pass->layout, subband, pass->states[i].passes);
    }
}

Pass *pass_start(const Layout *layout, const Subband *subbands, size_t count, PassTools tools, Error *error) {
    Pass *pass = allocate(1, sizeof *pass, error);
    if (!pass) return NULL;
    const Grid *grid = &layout->grid;
    size_t step = polyphase_step_length(grid->bank),
           steps_a_hop = channeliser_channel_hop(grid->bank, grid->own_bins) / BATCH;
    *pass = (Pass){
        layout,
        subbands,
        count,
        tools,
        grid->bank,
        steps_a_hop,
        .round_steps = MIN(MAX(ROUND_SAMPLES / step, FEWEST_ROUND_STEPS), HOPS_HELD * steps_a_hop),
        .slice_steps = MAX(SLICE_SAMPLES / step, 1),
        .dropouts.subband_sample = (double)(step * steps_a_hop) / HOP,
    };
    sample_reader_begin(tools.reader, layout->capture, &layout->recording->feeds[subbands->feed],
                        subbands->channel);
    if (!make_room(pass, error) || !read_next_round(pass, error)) {
        pass_end(pass);
        return NULL;
    }
    pass->batch =
        (HopBatch){pass->channeliser, treatment_for(layout->options), .bits = layout->options->bits};
    begin_subbands(pass);
    return pass;
}

void pass_end(Pass *pass) {
    if (!pass) return;
    polyphase_destroy(pass->bank);
    channeliser_destroy(pass->channeliser);
    spool_close(&pass->spool);
    free(pass->current.samples);
    free(pass->next.samples);
    free(pass->dropouts.items);
    free(pass->places);
    free(pass->history);
    free(pass->states);
    free(pass->steps);
    free(pass->rooms);
    free(pass);
}

PassProgress pass_progress(const Pass *pass) {
    return pass->progress;
}

const Spool *pass_spool(const Pass *pass) {
    return &pass->spool;
}

void pass_add_troubles(const Pass *pass, Troubles *troubles) {
    double quietest = INFINITY, loudest = 0, change = INFINITY;
    for (const SubbandState *state = pass->states; state < pass->states + pass->count; state++) {
        if (state->quietest == 0) continue;
        change = fmin(change, state->loudest / state->quietest); // in all subbands, so not by interference
        for (size_t patch = 0; patch < PATCHES; patch++) {
            if (!state->passes[patch * PATCH] || !state->passes[(patch + 1) * PATCH - 1]) continue;
            quietest = fmin(quietest, (double)state->loudest * state->shape.patch_powers[patch]);
            loudest = fmax(loudest, (double)state->loudest * state->shape.patch_powers[patch]);
        }
    }
    if (loudest > 0) troubles->shape_db = fmax(troubles->shape_db, 10 * log10(loudest / quietest));
    if (change < INFINITY) troubles->level_db = fmax(troubles->level_db, 10 * log10(change));
    double seconds = (double)pass->dropouts.samples_lost / pass->layout->grid.input_rate;
    if (seconds <= troubles->dropout_seconds) return;
    troubles->dropouts = pass->dropouts.found;
    troubles->dropout_seconds = seconds;
}
