#include "client/tracks/pieces.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/memory.h"
#include "base/text.h"
#include "dsp/elementary.h"

static const double SURE = 6; // the significance of a piece that is hardly noise
static const double BRIGHT = 200;
static const double BESIDE_BINS = 10; // a weaker piece so near is a sideband or a remnant
static const double UPON_BINS = 2;
enum { FEW = 3, CROWD = 8 };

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
    double usual_extent;
    double comb_width; // bins
    size_t tally;      // of a leader: the points of its source, when a crowd is looked for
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

// A wide source has wide skirts, also in the frames where little of it shows.
static double reach_of(const Member *member, const PathPoint *point) {
    double extent = fmax(point->extent, member->usual_extent);
    return fmin(4 * extent - 3, extent + 100);
}

static double slope_between(const PathPoint *from, const PathPoint *to) {
    return to->time > from->time ? (to->bin - from->bin) / (to->time - from->time) : 0;
}

// Whether most of `guest` lies within `bins` of the host's edge.
static bool lies_along(const Member *guest, const Member *host, double bins) {
    if (guest->low > host->high + bins || guest->high < host->low - bins) return false;
    size_t near = 0;
    const PathPoint *at = host->points;
    for (const PathPoint *point = guest->points; point <= last_point(guest); point++) {
        while (at + 1 < last_point(host) && at[1].time <= point->time) at++;
        double bin = at->bin + slope_between(at, at + (at < last_point(host))) * (point->time - at->time);
        near += point->time >= host->points->time - 1 && point->time <= last_point(host)->time + 1 &&
                fabs(bin - point->bin) <= reach_of(host, at) + bins;
    }
    return 4 * near >= 3 * guest->piece.count;
}

static double slope_at_end(const Member *member, bool last) {
    size_t steps = member->piece.count - 1 < 16 ? member->piece.count - 1 : 16;
    return last ? slope_between(last_point(member) - steps, last_point(member))
                : slope_between(member->points, member->points + steps);
}

// Whether `late` takes up on the line where `early` left off, after any gap, as a keyed carrier does.
static bool resumes(const Member *early, const Member *late, const TrackPlan *plan) {
    (void)plan;
    const PathPoint *end = last_point(early), *start = late->points;
    double gap = start->time - end->time, longer = fmax(duration_of(early), duration_of(late));
    double slope = longer == duration_of(early) ? slope_at_end(early, true) : slope_at_end(late, false);
    double doubt = 0.05 + 0.02 * fabs(slope) + 0.5 / fmax(longer, 2);
    return fabs(start->bin - end->bin - slope * gap) <=
           fminf(end->extent, start->extent) + UPON_BINS + doubt * fabs(gap);
}

// Whether it takes up soon and near, as a source does that wanders and is lost at its bends.
static bool wanders_on(const Member *early, const Member *late, const TrackPlan *plan) {
    const double soon = 16; // spectra
    const PathPoint *end = last_point(early), *start = late->points;
    double before = slope_at_end(early, true), after = slope_at_end(late, false);
    double gap = start->time - end->time, slope = fmin(fabs(before), fabs(after));
    bool both_short = fmax(duration_of(early), duration_of(late)) < plan->spectra / 2.0;
    bool may_follow = both_short ? gap <= soon : gap <= 1 && fabs(after - before) <= 4 + slope;
    return may_follow && fabsf(start->bin - end->bin) <=
                             fminf(end->extent, start->extent) + BESIDE_BINS + (slope + 4) * fabs(gap);
}

typedef bool Sequel(const Member *early, const Member *late, const TrackPlan *plan);

static bool comes_before(const Member *early, const Member *late) {
    const float overlap = 2; // spectra
    return early->points->time < late->points->time &&
           last_point(early)->time <= late->points->time + overlap;
}

// A wide source that stays in one band is traced now here and now there in it.
static bool lies_in_band(const Member *guest, const Member *host) {
    const double wide = 16, staying = 24;
    bool fills_a_band = host->usual_extent >= wide &&
                        host->high - host->low <= staying * host->usual_extent &&
                        duration_of(host) >= duration_of(guest) / 2;
    for (const PathPoint *point = guest->points; fills_a_band && point <= last_point(guest); point++)
        if (point->bin < host->low || point->bin > host->high) return false;
    return fills_a_band && guest->points->time <= last_point(host)->time &&
           last_point(guest)->time >= host->points->time;
}

// A piece lies beside one host at most, so that a burst cannot tie together the tones that it falls between.
static void join_alongside(Member *members, size_t count) {
    for (Member *guest = members; guest < members + count; guest++)
        for (Member *host = members; host < guest && guest->source == guest; host++) {
            if (!lies_along(guest, host, BESIDE_BINS) && !lies_in_band(guest, host)) continue;
            unite(host, guest);
            guest->remnant = guest->piece.significance < fmax(SURE, source_of(host)->piece.significance / 10);
        }
}

// A bright part of a tone is cut out before its whole is found.
static void join_overlaid(Member *members, const Member *end) {
    for (Member *weak = members; weak < end; weak++)
        for (Member *strong = members; strong < weak && !weak->remnant; strong++)
            if (!strong->remnant && duration_of(strong) >= 2 && lies_along(strong, weak, UPON_BINS))
                unite(strong, weak);
}

static void join_lengthwise(Member *members, const Member *end, Sequel *follows, const TrackPlan *plan) {
    for (Member *early = members; early < end; early++)
        for (Member *late = members; late < end && !early->remnant; late++)
            if (!late->remnant && comes_before(early, late) && follows(early, late, plan)) unite(early, late);
}

// A transmitter that hops, or bursts at random, leaves many short pieces that nothing joins. They become one.
static void join_crowd(Member *members, Member *end, const TrackPlan *plan) {
    for (Member *member = members; member < end; member++)
        if (!member->remnant) source_of(member)->tally += member->piece.count;
    size_t few_points = MAX(plan->spectra / 4, 8), brief = 0;
    for (Member *member = members; member < end; member++)
        brief += member->tally > 0 && member->tally <= few_points;
    for (Member *member = members, *first = NULL; member < end && brief > CROWD; member++) {
        if (member->tally == 0 || member->tally > few_points) continue;
        if (!first) first = member;
        unite(first, member);
    }
}

// Bins from a leader's straight line to the two ends of a member.
typedef struct {
    double first, last;
} Offsets;

static Offsets offsets_from(const Member *leader, const Member *member) {
    double slope = slope_between(leader->points, last_point(leader));
    TrackLine line = {leader->points->bin - slope * leader->points->time, slope};
    return (Offsets){member->points->bin - line_at(line, member->points->time),
                     last_point(member)->bin - line_at(line, last_point(member)->time)};
}

// Modulation and mains hum give a bright carrier a comb of sidebands, which drift as it does.
static void join_comb(Member *leader, Member *end, const TrackPlan *plan) {
    double widest_gap = 125 * plan->seconds, low = 0, high = 0; // twice the mains frequency
    size_t teeth = 0;
    for (size_t before = SIZE_MAX; teeth != before;) {
        before = teeth, teeth = 0;
        for (Member *member = leader + 1; member < end; member++) {
            Offsets at = offsets_from(leader, member);
            if (member->source != member || duration_of(member) < plan->spectra / 2.0 ||
                fabs(at.last - at.first) > UPON_BINS || at.first < low - widest_gap ||
                at.first > high + widest_gap)
                continue;
            teeth++, low = fmin(low, at.first), high = fmax(high, at.first);
        }
    }
    if (teeth < FEW) return;
    leader->comb_width = fmax(-low, high);
    for (Member *member = leader + 1; member < end; member++) {
        Offsets at = offsets_from(leader, member);
        if (source_of(member) < leader || fabs(at.last - at.first) > 4 * BESIDE_BINS ||
            at.first < low - 2 * BESIDE_BINS || at.first > high + 2 * BESIDE_BINS)
            continue;
        member->remnant = true;
        unite(leader, member);
    }
}

static void join_members(Member *members, size_t count, const TrackPlan *plan) {
    Member *unsure = members;
    while (unsure < members + count && unsure->piece.significance >= SURE) unsure++;
    join_alongside(members, count);
    join_overlaid(members, unsure);
    join_lengthwise(members, unsure, resumes, plan);
    join_crowd(members, unsure, plan);
    join_lengthwise(members, unsure, wanders_on, plan);
    for (Member *member = members; member < unsure && member->piece.significance >= BRIGHT; member++)
        if (member->source == member && duration_of(member) >= plan->spectra / 2.0)
            join_comb(member, unsure, plan);
}

// ---- One signal for a source

static int by_time(const void *a, const void *b) {
    const PathPoint *first = a, *second = b;
    if (first->time != second->time) return first->time < second->time ? -1 : 1;
    if (first->bin != second->bin) return first->bin < second->bin ? -1 : 1;
    return (first->spread > second->spread) - (first->spread < second->spread);
}

static Signal source_signal(const Member *leader, const Path *path, const Header *header,
                            const TrackPlan *plan) {
    TrackLine line;
    double time, width = path_describe(path, &line, &time) + leader->comb_width, seconds = plan->seconds;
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
        .duration = to_single(fmin(spectra, 2 * fmin(time, plan->spectra - time)) * seconds),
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
        *member = (Member){.piece = member->piece,
                           .points = pieces->points + member->piece.first,
                           .low = INFINITY,
                           .high = -INFINITY,
                           .source = member};
        for (const PathPoint *point = member->points; point <= last_point(member); point++)
            member->usual_extent += point->extent / (double)member->piece.count;
        for (const PathPoint *point = member->points; point <= last_point(member); point++) {
            member->low = fmin(member->low, point->bin - reach_of(member, point));
            member->high = fmax(member->high, point->bin + reach_of(member, point));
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
        join_members(members, pieces->count, plan);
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
