// The self-test passes a sound screen, and fails one that misses or misjudges any one kind of signal.
#include <string.h>

#include "client/cpu/cpu_screen.h"
#include "gpu/opencl/self_test.h"
#include "tests/unit.h"

typedef enum { MISSED, OVERSTATED, DISOWNED, FAULT_COUNT } Fault;

// The CPU screen, with a fault in one kind of signal, at a drift rate of 0.
static struct {
    bool (*collect)(Screen *screen, StripeOutput *output, Error *error);
    bool (*sum_tracks)(Screen *screen, const TrackPass *pass, StopToken stop_token, TreeTracks *tracks,
                       Error *error);
    SignalKind kind;
    Fault fault;
} spoilt;

static bool collect_spoilt(Screen *screen, StripeOutput *output, Error *error) {
    enum { PAIRS_AT_REST = 3 }; // which the judge looks at
    if (!spoilt.collect(screen, output, error)) return false;
    Proposals *sent = &output->proposals;
    for (size_t i = sent->count; i-- > 0;) {
        Proposal *each = &sent->items[i];
        if (each->place.kind != spoilt.kind || each->place.pair >= PAIRS_AT_REST) continue;
        if (spoilt.fault == MISSED) *each = sent->items[--sent->count];
        if (spoilt.fault == OVERSTATED) each->value += 4 * each->slack;
        if (spoilt.fault == DISOWNED) each->may_report = false;
    }
    return true;
}

static bool sum_tracks_spoilt(Screen *screen, const TrackPass *pass, StopToken stop_token, TreeTracks *tracks,
                              Error *error) {
    if (!spoilt.sum_tracks(screen, pass, stop_token, tracks, error)) return false;
    if (spoilt.kind != TRACK) return true;
    if (spoilt.fault == MISSED) tracks->count--;
    if (spoilt.fault == OVERSTATED) tracks->items->sum++;
    if (spoilt.fault == DISOWNED) tracks->items->slope ^= 1;
    return true;
}

static void test_only_a_sound_screen_passes(void **state) {
    (void)state;
    Error error;
    SelfTest *test = self_test_create(&error);
    Screen *screen = cpu_screen_create(&(CpuOptions){.threads = 1}, &error);
    if (!test || !screen || !self_test_run(test, screen, SELF_TEST_WHOLE, &error)) {
        fail_msg("%s", error.message);
        return;
    }

    spoilt.collect = screen->collect;
    screen->collect = collect_spoilt;
    spoilt.sum_tracks = screen->sum_tracks;
    screen->sum_tracks = sum_tracks_spoilt;
    for (spoilt.kind = 0; spoilt.kind < SIGNAL_KINDS; spoilt.kind++)
        for (spoilt.fault = 0; spoilt.fault < FAULT_COUNT; spoilt.fault++) {
            if (self_test_run(test, screen, SELF_TEST_WHOLE, &error))
                fail_msg("fault %d in a %s went unseen", spoilt.fault, signal_kind_name(spoilt.kind));
            assert_int_equal(error.kind, ERROR_DEVICE);
            assert_int_equal(strstr(error.message, "tracks") != NULL, spoilt.kind == TRACK);
        }
    screen->destroy(screen);
    self_test_destroy(test);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_only_a_sound_screen_passes)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
