#include "recordings/recording.h"

#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/memory.h"

enum { MAX_EXTENTS = 1 << 23, LEAST_SHARE_HELD = 10 /* one in so many */ };

static const double LONGEST_DROPOUT = 10; // seconds

Recording recording_empty(void) {
    return (Recording){.observation = {"", NAN, NAN, NAN, {NAN, NAN, NAN}}};
}

void recording_free(Recording *recording) {
    path_list_free(&recording->files);
    free(recording->member);
    free(recording->feeds);
    for (size_t i = 0; i < recording->extents_count; i++) free(recording->extents[i].items);
    free(recording->extents);
    free(recording->captures);
    *recording = (Recording){0};
}

void recording_remark(Recording *recording, const char *format, ...) {
    if (recording->remark_count == MAX_REMARKS) return;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(recording->remarks[recording->remark_count++], sizeof *recording->remarks, format, arguments);
    va_end(arguments);
}

Feed *recording_add_feed(Recording *recording, Error *error) {
    Feed *feeds =
        reserve(recording->feeds, &recording->feed_capacity, recording->feed_count + 1, sizeof *feeds, error);
    if (!feeds) return NULL;
    recording->feeds = feeds;
    return memset(&feeds[recording->feed_count++], 0, sizeof *feeds);
}

Extents *recording_add_extents(Recording *recording, Error *error) {
    Extents *lists = reserve(recording->extents, &recording->extents_capacity, recording->extents_count + 1,
                             sizeof *lists, error);
    if (!lists) return NULL;
    recording->extents = lists;
    return memset(&lists[recording->extents_count++], 0, sizeof *lists);
}

Capture *recording_add_capture(Recording *recording, Error *error) {
    size_t count = recording->capture_count;
    Capture *captures =
        reserve(recording->captures, &recording->capture_capacity, count + 1, sizeof *captures, error);
    if (!captures) return NULL;
    recording->captures = captures;
    recording->capture_count++;
    captures[count] =
        (Capture){.sample_rate = NAN, .frequency_hz = NAN, .start_julian_date = NAN, .stated_hz = NAN};
    return &captures[count];
}

static bool extend_extent(Extent *extent, Extent run) {
    if (extent->length != run.length || extent->file != run.file || extent_end(extent) != run.at ||
        run.offset < extent->offset)
        return false;
    if (extent->count == 1) extent->stride = run.offset - extent->offset;
    if (run.offset != extent->offset + extent->count * extent->stride) return false;
    extent->count++;
    return true;
}

bool extents_add(Extents *extents, Extent run, Error *error) {
    if (run.length == 0 || (extents->count && extend_extent(&extents->items[extents->count - 1], run)))
        return true;
    if (extents->count == MAX_EXTENTS)
        return FAIL(error, ERROR_INPUT, "its samples lie in more than the limit of %d uneven pieces",
                    MAX_EXTENTS);
    Extent *items = reserve(extents->items, &extents->capacity, extents->count + 1, sizeof run, error);
    if (!items) return false;
    run.stride = 0;
    run.count = 1;
    extents->items = items;
    items[extents->count++] = run;
    return true;
}

bool recording_interleave(Recording *recording, Error *error) {
    recording->channel_bits = sample_format_bits(recording->format);
    recording->frame_bits = recording->channel_bits * recording->channels;
    return recording_add_feed(recording, error) &&
           (recording->extents_count > 0 || recording_add_extents(recording, error));
}

bool recording_append(Recording *recording, uint64_t offset, uint64_t length, Error *error) {
    if (recording->extents_count == 0 && !recording_add_extents(recording, error)) return false;
    Extents *extents = recording->extents;
    uint64_t at = extents->count ? extent_end(&extents->items[extents->count - 1]) : 0;
    return extents_add(extents, (Extent){.at = at, .offset = offset, .length = length}, error);
}

static int by_place(const void *one, const void *other) {
    const Extent *a = one, *b = other;
    if (a->at != b->at) return a->at < b->at ? -1 : 1;
    return a->file != b->file ? (a->file < b->file ? -1 : 1)
                              : (a->offset > b->offset) - (a->offset < b->offset);
}

static uint64_t frames_in(const Recording *recording, uint64_t bytes) {
    return bytes / recording->frame_bits * 8 + bytes % recording->frame_bits * 8 / recording->frame_bits;
}

// `covered` has the extents of all the lists together, in order.
static bool cut_captures(Recording *recording, const Extents *covered, Error *error) {
    Capture model = *recording->captures;
    recording->capture_count = 0;
    uint64_t first = frames_in(recording, covered->items->at), end = 0, held = 0, spanned = 0;
    Capture *capture = NULL;
    for (const Extent *extent = covered->items; extent < covered->items + covered->count; extent++) {
        uint64_t begin = frames_in(recording, extent->at), reached = frames_in(recording, extent_end(extent));
        if (!capture || (begin > end && (double)(begin - end) > LONGEST_DROPOUT * model.sample_rate)) {
            if (!(capture = recording_add_capture(recording, error))) return false;
            *capture = model;
            capture->position = end = begin;
            capture->first_sample = begin - first;
            capture->lost_samples = (double)(begin - first - spanned);
            capture->start_julian_date += (double)begin / model.sample_rate / SECONDS_PER_DAY;
        }
        if (reached <= end) continue;
        held += reached - MAX(begin, end);
        spanned += reached - end;
        end = reached;
        capture->sample_count = end - capture->position;
    }
    return held >= spanned / LEAST_SHARE_HELD ||
           FAIL(error, ERROR_INPUT,
                "by the numbers on its blocks, more than nine tenths of its samples were lost");
}

bool recording_span_extents(Recording *recording, Error *error) {
    Extents covered = {0};
    bool ok = true;
    for (Extents *list = recording->extents; list < recording->extents + recording->extents_count; list++) {
        if (list->count) qsort(list->items, list->count, sizeof *list->items, by_place);
        for (const Extent *extent = list->items; ok && list->count && extent < list->items + list->count;
             extent++) {
            Extent *last = covered.count ? &covered.items[covered.count - 1] : NULL;
            if (last && extent_end(last) == extent->at)
                last->length += extent_end(extent) - extent->at;
            else
                ok = extents_add(
                    &covered, (Extent){.at = extent->at, .length = extent_end(extent) - extent->at}, error);
        }
    }
    if (ok && covered.count) {
        qsort(covered.items, covered.count, sizeof *covered.items, by_place);
        ok = cut_captures(recording, &covered, error);
    }
    free(covered.items);
    return ok;
}
