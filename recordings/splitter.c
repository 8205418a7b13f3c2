#include "recordings/splitter.h"

#include "dsp/polyphase.h"
#include "recordings/describe.h"
#include "recordings/sample_reader.h"
#include "recordings/spool.h"
#include "workunits/limits.h"

typedef struct {
    SampleReader *reader;
    const char *scratch_folder;
    SplitSink sink;
    uint64_t windows_before, samples_before; // in earlier captures

    // For the capture in hand.
    Layout layout;
    Polyphase *polyphase;
    Channeliser *channeliser;
    Spool *spool;
    uint64_t windows_done, samples_done;
} Splitter;

static bool build_stages(Splitter *splitter, Error *error) {
    const Layout *layout = &splitter->layout;
    splitter->polyphase = polyphase_create(layout->channels, error);
    splitter->channeliser = channeliser_create(layout->subband_count, error);
    splitter->spool = spool_create(splitter->scratch_folder, layout->subband_count, layout->options->bits,
                                   layout->options->most_samples, error);
    if (!splitter->polyphase || !splitter->channeliser || !splitter->spool) return false;
    for (size_t i = 0; i < layout->subband_count; i++) {
        bool passes[SUBBAND_BINS];
        layout_passes(layout, &layout->subbands[i], passes);
        channeliser_assign(splitter->channeliser, i,
                           polyphase_place(splitter->polyphase, layout->subbands[i].channel), passes);
    }
    return true;
}

static void destroy_stages(Splitter *splitter) {
    polyphase_destroy(splitter->polyphase);
    channeliser_destroy(splitter->channeliser);
    spool_destroy(splitter->spool);
}

static bool hand_over_window(Splitter *splitter, Windows windows, Error *error) {
    const Layout *layout = &splitter->layout;
    uint64_t index = splitter->windows_done++;
    Window window = {splitter->windows_before + index, window_start(windows, index), windows.length};
    bool ok = true;
    for (size_t i = 0; ok && i < layout->subband_count; i++) {
        Workunit workunit = {0};
        ok = describe_workunit(layout, &layout->subbands[i], window, &workunit.header, error) &&
             spool_fetch(splitter->spool, i, window.start, &workunit, error) &&
             workunit_seal(&workunit, error) && splitter->sink.take(splitter->sink.context, &workunit, error);
        workunit_free(&workunit);
    }
    return ok;
}

static bool has_enough(const Splitter *splitter) {
    return splitter->sink.first_window_only && splitter->windows_done > 0;
}

static void report_advance(const Splitter *splitter) {
    const SplitSink *sink = &splitter->sink;
    if (sink->advance) sink->advance(sink->context, splitter->samples_before + splitter->samples_done);
}

// A pipe's length is unknown, so until the end every capture is treated as endless.
static bool take_hop(Splitter *splitter, Error *error) {
    for (size_t i = 0; i < splitter->layout.subband_count; i++)
        if (!spool_add(splitter->spool, i, channeliser_hop(splitter->channeliser, i), error)) return false;
    report_advance(splitter);
    Windows endless = windows_for(UNTIL_THE_END, splitter->layout.options->most_samples);
    bool is_whole =
        window_start(endless, splitter->windows_done) + endless.length <= spool_length(splitter->spool);
    return !is_whole || hand_over_window(splitter, endless, error);
}

static bool filter_capture(Splitter *splitter, Error *error) {
    while (!has_enough(splitter)) {
        size_t wanted, got;
        Sample *samples = polyphase_intake(splitter->polyphase, &wanted);
        if (!sample_reader_read(splitter->reader, samples, wanted, &got, error)) return false;
        splitter->samples_done += got;
        if (got < wanted) break;
        // The conjugate is the swap, but for a quarter turn of phase.
        if (splitter->layout.options->swap_iq)
            for (size_t i = 0; i < got; i++) samples[i].im = -samples[i].im;
        if (channeliser_feed(splitter->channeliser, polyphase_step(splitter->polyphase)) &&
            !take_hop(splitter, error))
            return false;
    }
    return true;
}

static bool hand_over_last_windows(Splitter *splitter, Error *error) {
    report_advance(splitter);
    if (!spool_finish(splitter->spool, error)) return false;
    Windows windows = windows_for(spool_length(splitter->spool), splitter->layout.options->most_samples);
    while (splitter->windows_done < windows.count && !has_enough(splitter))
        if (!hand_over_window(splitter, windows, error)) return false;
    return true;
}

static bool split_capture(Splitter *splitter, Error *error) {
    Layout *layout = &splitter->layout;
    if (layout->capture->sample_count < layout_input_for(layout, MIN_SAMPLES)) return true;
    if (!layout_list_subbands(layout, error)) return false;
    if (layout->subband_count == 0) return true;
    bool ok = build_stages(splitter, error) && filter_capture(splitter, error) &&
              hand_over_last_windows(splitter, error);
    destroy_stages(splitter);
    return ok;
}

bool split_recording(const Recording *recording, const SplitOptions *options, const char *scratch_folder,
                     SplitSink sink, Error *error) {
    Splitter splitter = {.scratch_folder = scratch_folder, .sink = sink};
    splitter.reader = sample_reader_open(recording, options->channel, error);
    bool ok = splitter.reader != NULL;
    for (size_t i = 0; ok && i < recording->capture_count; i++) {
        splitter.layout = layout_of(recording, &recording->captures[i], options);
        splitter.windows_done = splitter.samples_done = 0;
        sample_reader_next_capture(splitter.reader);
        ok = split_capture(&splitter, error);
        layout_free(&splitter.layout);
        splitter.windows_before += splitter.windows_done;
        splitter.samples_before += recording->captures[i].sample_count;
    }
    sample_reader_close(splitter.reader);
    return ok;
}
