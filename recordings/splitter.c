#include "recordings/splitter.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "base/memory.h"
#include "dsp/random.h"
#include "recordings/conditioning.h"
#include "recordings/describe.h"

enum { MOST_IN_A_PASS = 2048 }; // subbands, which is some 600 MiB; a wider channel is read again

typedef struct {
    SplitSink sink;
    PassTools tools;
    SplitOutcome *outcome;
    ScanExtent scan;
    double work;             // samples times subbands, in all this shard's captures
    uint64_t windows_before; // in earlier captures

    Layout layout;
    Subband *subbands; // those of the pass in hand
    bool *is_wanted;   // for each, its workunit of the window in hand
    size_t count;
    Pass *pass;
    Window window;
} Splitter;

static bool wants(const Splitter *splitter, const Subband *subband, uint64_t index) {
    const SplitSink *sink = &splitter->sink;
    if (sink->first_window_only && index > 0) return false;
    return !sink->wants ||
           sink->wants(sink->context,
                       name_workunit(&splitter->layout, subband, splitter->windows_before + index).text);
}

// One more than the last window that is wanted.
static uint64_t windows_wanted(const Splitter *splitter, const Subband *subband) {
    uint64_t count = splitter->layout.window_count;
    if (splitter->sink.first_window_only) count = 1;
    while (count > 0 && !recording_is_piped(splitter->layout.recording) &&
           !wants(splitter, subband, count - 1))
        count--;
    return count;
}

// The classic searches look at the whole workunit, so they need noise after the last real sample.
static void fill_up(Workunit *workunit, uint32_t samples) {
    uint32_t bits = workunit->header.bits_per_sample / 2;
    uint64_t seed = workunit_checksum(workunit);
    for (size_t at = samples; at < workunit->header.sample_count; at += HOP) {
        Sample noise[HOP] = {0};
        add_white_noise(noise, HOP, 1, random_at(seed, at));
        samples_quantise(noise, HOP, 1, bits, workunit->payload + at * bits / 4);
    }
}

static bool hand_over(void *context, size_t index, size_t worker, Error *error) {
    const Splitter *splitter = context;
    (void)worker;
    if (!splitter->is_wanted[index]) return true;
    Window window = splitter->window;
    Workunit workunit = {0};
    bool ok =
        describe_workunit(&splitter->layout, &splitter->subbands[index], window, &workunit.header, error) &&
        (workunit.payload = allocate(payload_size(&workunit.header), 1, error)) &&
        spool_fetch(pass_spool(splitter->pass), index, window.start / HOP, window.samples / HOP,
                    workunit.payload, error);
    if (ok && window.samples < window.length && workunit.header.settings.analysis_fft_lengths)
        fill_up(&workunit, window.samples);
    workunit.header.origin.scan = splitter->scan;
    ok = ok && workunit_seal(&workunit, error) &&
         splitter->sink.take(splitter->sink.context, &workunit, error);
    workunit_free(&workunit);
    return ok;
}

static bool hand_over_window(Splitter *splitter, Window window, Error *error) {
    for (size_t i = 0; i < splitter->count; i++)
        splitter->is_wanted[i] = wants(splitter, &splitter->subbands[i], window.number);
    splitter->window = window;
    splitter->window.number += splitter->windows_before;
    if (splitter->sink.takes_in_parallel)
        return workers_run(splitter->tools.workers, splitter->count, hand_over, splitter, error);
    for (size_t i = 0; i < splitter->count; i++)
        if (!hand_over(splitter, i, 0, error)) return false;
    return true;
}

static void report_work(const Splitter *splitter, uint64_t samples, size_t subbands) {
    if (splitter->sink.advance && !recording_is_piped(splitter->layout.recording))
        splitter->sink.advance(splitter->sink.context, (double)samples * (double)subbands / splitter->work);
}

// A pipe's length is known only when it ends.
static bool run_pass(Splitter *splitter, uint64_t windows, Error *error) {
    Layout *layout = &splitter->layout;
    PassProgress progress = {0};
    for (uint64_t done = 0; done < MIN(windows, layout->window_count);) {
        Window window = grid_window(&layout->grid, layout->total, done);
        if (window.start + window.samples <= progress.output) {
            if (!hand_over_window(splitter, window, error)) return false;
            done++;
            continue;
        }
        uint64_t before = progress.input;
        if (!pass_advance(splitter->pass, error)) return false;
        progress = pass_progress(splitter->pass);
        report_work(splitter, progress.input - before, splitter->count);
        if (!progress.has_ended) continue;
        layout->total = progress.output;
        layout->window_count = grid_window_count(&layout->grid, layout->total);
    }
    report_work(splitter, layout->capture->sample_count - progress.input, splitter->count);
    if (recording_is_piped(layout->recording)) splitter->outcome->piped_samples = progress.input;
    pass_add_troubles(splitter->pass, &splitter->outcome->troubles);
    return true;
}

// Takes the wanted subbands of one channel and feed, from `*next` on.
static bool split_stream(Splitter *splitter, size_t *next, Error *error) {
    const Layout *layout = &splitter->layout;
    const Subband *first = &layout->subbands[*next];
    size_t most = recording_is_piped(layout->recording) ? MAX_PIPED_SUBBANDS : MOST_IN_A_PASS;
    uint64_t windows = 0;
    for (splitter->count = 0; *next < layout->shard_end && splitter->count < most; ++*next) {
        const Subband *subband = &layout->subbands[*next];
        if (subband->channel != first->channel || subband->feed != first->feed) break;
        uint64_t wanted = windows_wanted(splitter, subband);
        windows = MAX(windows, wanted);
        if (wanted)
            splitter->subbands[splitter->count++] = *subband;
        else
            report_work(splitter, layout->capture->sample_count, 1);
    }
    if (splitter->count == 0) return true;
    splitter->pass = pass_start(layout, splitter->subbands, splitter->count, splitter->tools, error);
    bool ok = splitter->pass && run_pass(splitter, windows, error);
    pass_end(splitter->pass);
    return ok;
}

static bool split_capture(Splitter *splitter, Error *error) {
    const Layout *layout = &splitter->layout;
    for (size_t next = layout->shard_begin; next < layout->shard_end;)
        if (!split_stream(splitter, &next, error)) return false;
    splitter->outcome->workunits += layout->window_count * (layout->shard_end - layout->shard_begin);
    if (layout->subband_count > 0) splitter->windows_before += layout->window_count;
    return true;
}

static void add_to_extent(const Layout *layout, ScanExtent *scan) {
    const Capture *capture = layout->capture;
    for (size_t i = 0; i < layout->subband_count; i++) {
        scan->low_hz = fmin(scan->low_hz, layout->subbands[i].own.low_hz);
        scan->high_hz = fmax(scan->high_hz, layout->subbands[i].own.high_hz);
    }
    if (recording_is_piped(layout->recording)) return;
    double seconds_in = (capture->start_julian_date - scan->start_julian_date) * SECONDS_PER_DAY;
    scan->seconds = fmax(scan->seconds, seconds_in + (double)capture->sample_count / layout->grid.input_rate);
    if (layout->subband_count > 0) scan->windows += (uint32_t)layout->window_count;
    scan->workunits += (uint32_t)(layout->window_count * layout->subband_count);
}

static bool survey(const Recording *recording, const SplitOptions *options, Splitter *splitter,
                   Error *error) {
    splitter->scan =
        (ScanExtent){recording->captures->start_julian_date, .low_hz = INFINITY, .high_hz = -INFINITY};
    bool ok = true;
    for (size_t i = 0; ok && i < recording->capture_count; i++) {
        Layout layout;
        ok = layout_create(recording, &recording->captures[i], options, &layout, error);
        add_to_extent(&layout, &splitter->scan);
        splitter->work +=
            (double)layout.capture->sample_count * (double)(layout.shard_end - layout.shard_begin);
        layout_free(&layout);
    }
    return ok;
}

bool split_recording(const Recording *recording, const SplitOptions *options, const char *scratch_folder,
                     SplitSink sink, SplitOutcome *outcome, Error *error) {
    *outcome = (SplitOutcome){0};
    Splitter splitter = {sink, .tools.scratch_folder = scratch_folder, .outcome = outcome};
    bool ok = survey(recording, options, &splitter, error) &&
              (splitter.subbands = allocate(MAX_PIPED_SUBBANDS, sizeof(Subband), error)) &&
              (splitter.is_wanted = allocate(MAX_PIPED_SUBBANDS, sizeof(bool), error)) &&
              (splitter.tools.reader = sample_reader_open(recording, error)) &&
              (splitter.tools.workers = workers_start(options->threads, error));
    for (size_t i = 0; ok && i < recording->capture_count; i++) {
        ok = layout_create(recording, &recording->captures[i], options, &splitter.layout, error) &&
             split_capture(&splitter, error);
        layout_free(&splitter.layout);
    }
    workers_stop(splitter.tools.workers);
    sample_reader_close(splitter.tools.reader);
    free(splitter.subbands);
    free(splitter.is_wanted);
    return ok;
}
