// One reading of a channel through a capture, which takes some of its subbands through the filter bank and
// into a spool. Nothing that it makes depends on the threads, or on which other subbands are in the pass.
#pragma once

#include "base/workers.h"
#include "recordings/layout.h"
#include "recordings/sample_reader.h"
#include "recordings/spool.h"

// What conditioning met with. All zeros is nothing.
typedef struct {
    uint64_t dropouts; // in the channel that had most
    double dropout_seconds;
    double shape_db; // from the quietest noise across a channel to the loudest
    double level_db; // the same through time
} Troubles;

// What outlasts a pass.
typedef struct {
    SampleReader *reader;
    Workers *workers;
    const char *scratch_folder;
} PassTools;

typedef struct Pass Pass;

// The subbands are of one channel and feed. They and the layout outlive the pass.
Pass *pass_start(const Layout *layout, const Subband *subbands, size_t count, PassTools tools, Error *error);
void pass_end(Pass *pass);

// Spools the next few hops of every subband. The spool keeps a workunit's length behind those.
bool pass_advance(Pass *pass, Error *error);

typedef struct {
    uint64_t input, output; // samples read, and those that each subband has been given
    bool has_ended;
} PassProgress;

PassProgress pass_progress(const Pass *pass);
const Spool *pass_spool(const Pass *pass);

// Raises each figure to this pass's.
void pass_add_troubles(const Pass *pass, Troubles *troubles);
