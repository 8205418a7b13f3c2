// A screen does nearly all the arithmetic and decides nothing. For a stripe of pairs it sends, in any order,
// every place that may be reported or may beat a bar. It may prune and round as its slack allows.
#pragma once

#include "client/prepared.h"
#include "client/proposal.h"
#include "client/stop_token.h"
#include "client/tracks/pass.h"
#include "client/work.h"

// A contender that was sent early in a stripe may since have been overtaken.
static inline bool proposal_still_matters(const Proposal *proposal, Bars bars) {
    SignalKind kind = proposal->place.kind;
    float bar = kind == SPIKE ? bars.spike : kind == AUTOCORR ? bars.autocorrelation : bars.pulse;
    return kind == GAUSSIAN || proposal->may_report || !(proposal->ceiling < bar);
}

typedef struct {
    uint32_t first_pair, pair_count;
    Bars bars;
    Probe probe;
    bool careful;          // use no arithmetic below single precision
    uint32_t signals_left; // the search overflows with this many more at the latest; 0 if that is not known
} Stripe;

enum { MAX_STRIPES_IN_FLIGHT = 4 };

typedef enum {
    STRIPE_SCREENED,
    STRIPE_CROWDED,   // too many proposals: split it. Never said of a single pair.
    STRIPE_IMPRECISE, // the samples defeat low precision: send it again as careful
    STRIPE_ABANDONED, // the stop token said stop
} StripeStatus;

// Powers are in units of the expected mean, length * sample_power. Where pairs share a transform (see
// sift/rate_groups.h), its mean stands for theirs, and the probed power is interpolated from it.
typedef struct {
    StripeStatus status;
    Proposals proposals;                // emptied by the caller
    float mean_power[MAX_STRIPE_PAIRS]; // of each pair's spectra, so 1 if all is well
    uint32_t
        pairs_left_out; // zeroed by the caller. A screen that foresees an overflow may drop the last pairs.
    float probed_power;
    Bars raised; // the bars at the stripe's end, if the screen has `settle_seconds`
} StripeOutput;

typedef struct Screen Screen;

// A back end's own struct begins with this one. One thread calls the functions.
struct Screen {
    char name[128]; // for people: "CUDA device 0 (NVIDIA ...)"
    bool on_gpu;
    int gpu;               // its number
    int depth;             // how many stripes it takes before one must be collected
    double stripe_seconds; // how long a stripe should take
    double ends_seconds;   // what sharing transforms wastes at the ends of each stripe, by `costs`
    double settle_seconds; // how long contenders for a best may wait for a later stripe to beat them
    ByStage costs;         // rough seconds an operation, for progress
    bool profiling;        // set before `load` to have `seconds` added to
    ByStage seconds;

    // Rough seconds for a pair of any plan, where sharing makes `costs` untrue. May be NULL.
    double (*pair_seconds)(const Screen *screen, const Plan *plan, Pair pair);
    // Takes on a workunit, which outlives the next `unload`. Workunits with no power are never loaded.
    bool (*load)(Screen *screen, const Prepared *prepared, StopToken stop_token, Error *error);
    // Starts a stripe and returns at once.
    bool (*submit)(Screen *screen, const Stripe *stripe, Error *error);
    // Sleeps until the oldest stripe is done.
    bool (*collect)(Screen *screen, StripeOutput *output, Error *error);
    // Drops the stripes in flight and lets go of the workunit. Safe after any failure.
    void (*unload)(Screen *screen);
    // Appends what client/tracks/pass.h asks for, or some of it if it is told to stop. Nothing is loaded
    // then.
    bool (*sum_tracks)(Screen *screen, const TrackPass *pass, StopToken stop_token, TreeTracks *tracks,
                       Error *error);
    void (*destroy)(Screen *screen);
};
