// Many results taken together: what was searched, what was detected, and the sources that explain it.
//
//     Survey survey = {.complain = complain};
//     survey_read(&survey, places, count, error) && survey_sift(&survey, error);
//     ... survey.sources ...
//     survey_free(&survey);
#pragma once

#include "candidates/observation.h"
#include "candidates/odds.h"
#include "candidates/path.h"
#include "candidates/tone.h"
#include "candidates/zones.h"
#include "workunits/result.h"

#define NO_INDEX UINT32_MAX

// -1, 0 or 1, for sorting.
#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

// With odds of this or more, a source is noise.
#define NOISE_ODDS 0.01

enum { MOST_WORKUNITS_KEPT = 128 };

// J2000, in hours and degrees. Both are NaN if nobody said where the telescope pointed.
typedef struct {
    float ra, dec;
} SkyPlace;

// A workunit, as far as a survey remembers it.
typedef struct {
    char *name, *recording, *target, *polarisation; // the last three may be empty
    char *result_path, *workunit_path;              // NULL where there is no such file
    double start, duration;                         // seconds, from J2000
    Band band;                                      // that it answers for
    double sample_rate;
    ScanExtent extent;
    Band *notches;
    Observatory site;
    SkyPlace place;
    float beam, sweep;                // degrees; the beam is 0 if it is not known
    float track_drift, classic_drift; // Hz/s asked for, or negative if that search was not
    float drift_reached;              // by the five kinds, when they overflowed
    uint32_t first, count;            // its detections
    uint32_t scan, notch_count, tracks_left_out;
    bool has_result, overflow, has_site, is_undated, points_of_date;
    bool has_settings; // else it is a row that release 1.0.0 stored, and its drifts are only the usual ones
    bool is_unusable;  // its workunit's file
    bool wanted;       // the evidence for the short list needs its samples
} Coverage;

// One unbroken look at one place, in any number of workunits.
typedef struct {
    double start, end;
    Band band;
    uint32_t example, workunit_count;
} Scan;

// One entry of a result.
typedef struct {
    Path path;          // as stated
    float significance; // noise gives exp(-significance) as strong in its workunit
    SkyPlace place;
    float velocity;            // toward that place, from the barycentre, in m/s; or NaN
    uint32_t workunit, number; // where it is in the survey, and in its result
    uint32_t tone;             // that its spike was refined to, or NO_INDEX
    uint32_t best, next;       // of the same source; the last has NO_INDEX
} Detection;

typedef enum { CANDIDATE, INTERFERENCE, NOISE } Verdict;

// Why a source has its verdict. `Source.witness` is what the comment names.
typedef enum {
    UNEXPLAINED,
    SEEN_ELSEWHERE,  // a workunit
    FAINT_ELSEWHERE, // a workunit
    IN_ZONE,         // a zone
    STEADY,
    FREQUENCY_RECURS, // at how many places
    PERIOD_RECURS,    // at how many places
    LIKE_NOISE,
} Reason;

// All the detections of one thing: a row of the list.
typedef struct {
    uint32_t best, count; // its detections, which begin with the best
    float significance;   // noise gives exp(-significance) as strong in the whole survey
    float rate, rate_doubt;
    uint32_t witness;
    uint8_t reason;
    uint8_t scans_seen, scans_on, scans_off; // of those near in time that cover its path
    uint8_t days;
    bool is_wide, looked_below; // the second: in every scan that pointed elsewhere
} Source;

typedef enum { GAP_NO_RESULT, GAP_OVERFLOW, GAP_CROWDED, GAP_NOTCH, GAP_KINDS } GapKind;

// A part that was not searched, or not to the end.
typedef struct {
    GapKind kind;
    double start, duration;
    Band band;
    uint32_t workunit; // or NO_INDEX for a hole between workunits
} Gap;

// All zeros is empty.
typedef struct {
    // The caller may set these first.
    void (*complain)(const Error *); // hears of each file that cannot be used
    Zones zones;
    bool wants_every_candidate; // else no more than MOST_WORKUNITS_KEPT are wanted in all
    const Observation *alone;   // for a survey of one workunit that is in hand; its margins count too

    Coverage *workunits;
    Detection *detections;
    Tone *tones;
    size_t workunit_count, detection_count, tone_count;
    size_t unreadable; // files
    size_t unplaced;   // workunits that have no result, and of which nothing else is known

    // Once sifted.
    Source *sources; // in order of rank
    Scan *scans;
    Gap *gaps; // by kind, and then by frequency
    size_t source_count, scan_count, gap_count;
    size_t result_count, track_searches, classic_searches;
    size_t missing; // workunits with no result, in all
    double start;
    double stride_hz, longest_duration; // how the workunits are ordered: see coverage.h

    size_t workunit_capacity, detection_capacity, tone_capacity, gap_capacity;
    OddsCache *odds;
} Survey;

// Each place is a folder of results, workunits or both; a folder that `starsift scan` made; a result; or
// the assimilator's database. A file that cannot be used is complained of, counted and left out.
bool survey_read(Survey *survey, const char *const *places, size_t count, Error *error);

// Adds a workunit, with its result unless that is NULL. Either path may be NULL. A failure adds nothing.
bool survey_add(Survey *survey, const Header *header, const Result *result, const char *result_path,
                const char *workunit_path, Error *error);

// Merges, judges and ranks. Call it once, after adding.
bool survey_sift(Survey *survey, Error *error);

void survey_free(Survey *survey);

// Complains of a file and counts it.
void survey_leave_out(Survey *survey, const Error *error);

// Whether a workunit's samples may be needed as evidence: 0 if not, and otherwise higher for the likelier.
double result_worth(const Header *header, const Result *result);

// A signal, in a survey's terms. It is of no workunit or source yet.
Detection detection_of_signal(const Header *header, const Signal *signal, Odds *odds);

// Its refined path, if it has one.
Path detection_path(const Survey *survey, const Detection *detection);

// Its significance among all the searches of its kind.
double detection_standing(const Survey *survey, const Detection *detection);

static inline bool stands_clear(double significance) {
    return significance > -log(NOISE_ODDS);
}

static inline Verdict source_verdict(const Source *source) {
    if (source->reason == LIKE_NOISE) return NOISE;
    return source->reason == UNEXPLAINED ? CANDIDATE : INTERFERENCE;
}

static inline const Detection *source_best(const Survey *survey, const Source *source) {
    return &survey->detections[source->best];
}

// The next detection of the same source, or NULL.
static inline const Detection *detection_next(const Survey *survey, const Detection *detection) {
    return detection->next == NO_INDEX ? NULL : &survey->detections[detection->next];
}

// Its best detection's path, at the rate that all of them give.
Path source_path(const Survey *survey, const Source *source);
