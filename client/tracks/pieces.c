#include "client/tracks/pieces.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "dsp/elementary.h"
#include "dsp/statistics.h"

static const double SURE = 6;         // the significance of a piece that is hardly noise
static const double BESIDE_BINS = 10; // a weaker piece so near is a sideband or a remnant
static const double UPON_BINS = 2;
static const double STRAIGHT_BINS = 1.25;

bool pieces_add(Pieces *pieces, Piece piece, const PathPoint *points, Error *error) {
    Piece *items = reserve(pieces->items, &pieces->capacity, pieces->count + 1, sizeof *items, error);
    if (!items) return false;
    pieces->items = items;
    PathPoint *all = reserve(pieces->points, &pieces->point_capacity, pieces->point_count + piece.count,
                             sizeof *all, error);
    if (!all) return false;
    pieces->points = all;
    piece.first = pieces->point_count;
    memcpy(all + piece.first, points, piece.count * sizeof *all);
    pieces->point_count += piece.count;
    items[pieces->count++] = piece;
    return true;
}

void pieces_free(Pieces *pieces) {
    free(pieces->items);
    free(pieces->points);
    *pieces = (Pieces){0};
}

// ---- Which pieces are of one source

typedef struct Member {
    Piece piece;
    const PathPoint *points;
    double low, high;      // bins
    struct Member *source; // leads to the strongest of its source
    bool remnant;          // it says nothing of the source's path
} Member;

static const PathPoint *last_point(const Member *member) {
    return member->points + member->piece.count - 1;
}

static double duration_of(const Member *member) {
    return last_point(member)->time - member->points->time;
}

static Member *source_of(Member *member) {
    while (member->source != member) member = member->source = member->source->source;
    return member;
}

// Members are in order of strength, so the earlier leads.
static void unite(Member *a, Member *b) {
    a = source_of(a), b = source_of(b);
    if (a < b) b->source = a;
    if (b < a) a->source = b;
}

// Whether most of `guest` lies within `bins` of the host's edge.
static bool lies_along(const Member *guest, const Member *host, double bins) {
    if (guest->low > host->high + bins || guest->high < host->low - bins) return false;
    size_t near = 0;
    const PathPoint *at = host->points;
    for (const PathPoint *point = guest->points; point <= last_point(guest); point++) {
        while (at < last_point(host) && fabsf(at[1].time - point->time) <= fabsf(at->time - point->time))
            at++;
        near += fabsf(at->time - point->time) <= 1 && fabsf(at->bin - point->bin) <= at->extent + bins;
    }
    return 4 * near >= 3 * guest->piece.count;
}

static double slope_between(const PathPoint *from, const PathPoint *to) {
    return to->time > from->time ? (to->bin - from->bin) / (to->time - from->time) : 0;
}

static double slope_at_end(const Member *member, bool last) {
    size_t steps = member->piece.count - 1 < 16 ? member->piece.count - 1 : 16;
    return last ? slope_between(last_point(member) - steps, last_point(member))
                : slope_between(member->points, member->points + steps);
}

// Whether `late` takes up where `early` left off: on the same line after any gap, as a keyed carrier does, or
// soon and near, as a source does that wanders and is lost at its bends.
static bool continues(const Member *early, const Member *late, const TrackPlan *plan) {
    const double soon = 16, overlap = 2; // spectra
    const PathPoint *end = last_point(early), *start = late->points;
    double gap = start->time - end->time, step = start->bin - end->bin;
    if (gap < -overlap || start->time <= early->points->time) return false;
    double before = slope_at_end(early, true), after = slope_at_end(late, false);
    double leeway = fminf(end->extent, start->extent) + UPON_BINS;
    double slope = duration_of(early) >= duration_of(late) ? before : after;
    if (fabs(step - slope * gap) <= leeway + (0.1 + 0.02 * fabs(slope)) * fabs(gap)) return true;
    return gap <= soon && fmax(duration_of(early), duration_of(late)) < plan->spectra / 2.0 &&
           fabs(step) <= leeway + BESIDE_BINS + (fmin(fabs(before), fabs(after)) + 4) * fabs(gap);
}

// A piece lies beside one host at most, so that a burst cannot tie together the tones that it falls between.
static void join_alongside(Member *members, size_t count) {
    for (Member *guest = members; guest < members + count; guest++)
        for (Member *host = members; host < guest && guest->source == guest; host++) {
            if (!lies_along(guest, host, BESIDE_BINS)) continue;
            unite(host, guest);
            guest->remnant = guest->piece.significance < fmax(SURE, source_of(host)->piece.significance / 10);
        }
}

static void join_lengthwise(Member *members, size_t count, const TrackPlan *plan) {
    for (Member *weak = members; weak < members + count && weak->piece.significance >= SURE; weak++)
        for (Member *strong = members; strong < weak && !weak->remnant; strong++)
            if (!strong->remnant && (continues(strong, weak, plan) || continues(weak, strong, plan) ||
                                     (duration_of(strong) >= 2 && lies_along(strong, weak, UPON_BINS))))
                unite(strong, weak);
}

// A transmitter that hops, or bursts at random, leaves many short pieces that nothing joins. They become one.
static void join_crowd(Member *members, size_t count, const TrackPlan *plan) {
    enum { CROWD = 8 };
    for (int joining = 0; joining < 2; joining++) {
        Member *first = NULL;
        size_t brief = 0;
        for (Member *member = members; member < members + count && member->piece.significance >= SURE;
             member++) {
            if (member->source != member || duration_of(member) > fmax(plan->spectra / 16.0, 2)) continue;
            if (!brief++) first = member;
            if (joining) unite(first, member);
        }
        if (brief <= CROWD) return;
    }
}

// ---- One signal for a source

typedef struct {
    PathPoint *points;
    size_t count;
    double *scratch; // one for each point
} Path;

static int by_time(const void *a, const void *b) {
    const PathPoint *first = a, *second = b;
    if (first->time != second->time) return first->time < second->time ? -1 : 1;
    if (first->bin != second->bin) return first->bin < second->bin ? -1 : 1;
    return (first->spread > second->spread) - (first->spread < second->spread);
}

static double stray(const PathPoint *point, TrackLine line) {
    return fabs(point->bin - line_at(line, point->time));
}

// By least squares, of the points that are no further than `within` from the line before.
static TrackLine fit_line(const Path *path, TrackLine before, double within) {
    double count = 0, time = 0, bin = 0, square = 0, product = 0;
    const PathPoint *origin = &path->points[path->count / 2];
    for (const PathPoint *point = path->points; point < path->points + path->count; point++) {
        if (stray(point, before) > within) continue;
        double x = (double)point->time - origin->time, y = (double)point->bin - origin->bin;
        count++, time += x, bin += y, square += x * x, product += x * y;
    }
    double variance = square - time * time / count;
    double slope = variance > 0 ? (product - time * bin / count) / variance : 0;
    return (TrackLine){origin->bin + bin / count - slope * (origin->time + time / count), slope};
}

static double quantile(const Path *path, double share) {
    sort_ascending(path->scratch, path->count);
    return path->scratch[(size_t)(share * (double)(path->count - 1) + 0.5)];
}

static double usual_stray(const Path *path, TrackLine line) {
    for (size_t i = 0; i < path->count; i++) path->scratch[i] = stray(&path->points[i], line);
    return quantile(path, 0.9);
}

// A few points may be off where something crossed, or the samples broke off. Returns the width in bins.
static double describe_path(const Path *path, TrackLine *line, double *time) {
    *line = fit_line(path, (TrackLine){0}, INFINITY);
    *line = fit_line(path, *line, usual_stray(path, *line));
    *time = (path->points[0].time + path->points[path->count - 1].time) / 2.0;
    for (size_t i = 0; i < path->count; i++) path->scratch[i] = path->points[i].spread;
    // A tone's own sweep smears it over each frame, and makes its middle less sure.
    double smear = fabs(line->slope), spread = quantile(path, 0.5) - 0.5 * smear;
    double width = spread > STRAIGHT_BINS ? spread : 0;
    if (usual_stray(path, *line) <= STRAIGHT_BINS + 0.1 * smear) return width;

    const PathPoint *middle = &path->points[path->count / 2];
    line->start += middle->bin - line_at(*line, middle->time);
    *time = middle->time;
    double furthest = 0;
    for (size_t i = 0; i < path->count; i++) furthest = fmax(furthest, stray(&path->points[i], *line));
    return width + furthest;
}

static Signal source_signal(const Member *leader, const Path *path, const Header *header,
                            const TrackPlan *plan) {
    TrackLine line;
    double time, width = describe_path(path, &line, &time), seconds = plan->seconds;
    double spectra = 2 * fmax(time - path->points[0].time, path->points[path->count - 1].time - time) + 1;
    double julian_date = header->start_julian_date + time * seconds / SECONDS_PER_DAY;
    Pointing pointing = header_pointing_at(header, julian_date);
    return (Signal){
        .kind = TRACK,
        .peak_power = to_single(leader->piece.power),
        .mean_power = 1,
        .time = julian_date,
        .ra = pointing.ra_hours,
        .decl = pointing.dec_degrees,
        .freq = header->base_hz + line.start / seconds,
        .detection_freq = wrap_into_band(header, header->base_hz + line_at(line, time) / seconds),
        .chirp_rate = to_single(line.slope / (seconds * seconds)),
        .fft_len = plan->length,
        .duration = to_single(fmin(spectra, plan->spectra) * seconds),
        .width = to_single(fmin(width, plan->length) / seconds),
        .significance = to_single(leader->piece.significance),
    };
}

static void gather_path(Member *leader, const Member *end, Path *path) {
    path->count = 0;
    for (Member *member = leader; member < end; member++) {
        if (member->remnant || source_of(member) != leader) continue;
        memcpy(path->points + path->count, member->points, member->piece.count * sizeof(PathPoint));
        path->count += member->piece.count;
    }
    qsort(path->points, path->count, sizeof(PathPoint), by_time);
}

static int by_falling_significance(const void *a, const void *b) {
    const Piece *first = &((const Member *)a)->piece, *second = &((const Member *)b)->piece;
    if (first->significance != second->significance)
        return first->significance > second->significance ? -1 : 1;
    return (first->first > second->first) - (first->first < second->first);
}

static void list_members(const Pieces *pieces, Member *members) {
    for (size_t i = 0; i < pieces->count; i++) members[i].piece = pieces->items[i];
    qsort(members, pieces->count, sizeof *members, by_falling_significance);
    for (Member *member = members; member < members + pieces->count; member++) {
        *member =
            (Member){member->piece, pieces->points + member->piece.first, INFINITY, -INFINITY, member, false};
        for (const PathPoint *point = member->points; point <= last_point(member); point++) {
            member->low = fmin(member->low, point->bin - point->extent);
            member->high = fmax(member->high, point->bin + point->extent);
        }
    }
}

bool pieces_report(const Pieces *pieces, const Header *header, const TrackPlan *plan, Result *result,
                   Error *error) {
    Member *members = allocate(pieces->count, sizeof *members, error);
    Path path = {allocate(pieces->point_count, sizeof(PathPoint), error), 0,
                 allocate(pieces->point_count, sizeof(double), error)};
    bool done = members && path.points && path.scratch;
    if (done) {
        list_members(pieces, members);
        join_alongside(members, pieces->count);
        join_lengthwise(members, pieces->count, plan);
        join_crowd(members, pieces->count, plan);
    }
    const TrackSettings *wanted = &header->settings.tracks;
    result->tracks_left_out = pieces->left_out;
    for (size_t i = 0; done && i < pieces->count; i++) {
        if (members[i].source != &members[i]) continue;
        if (i > 0 && members[i].piece.significance < -exact_log(wanted->odds)) break;
        if (result->track_count == wanted->most) {
            result->tracks_left_out++;
            continue;
        }
        gather_path(&members[i], members + pieces->count, &path);
        Signal signal = source_signal(&members[i], &path, header, plan);
        done = result_append(result, &signal, error);
    }
    free(members);
    free(path.points);
    free(path.scratch);
    return done;
}
