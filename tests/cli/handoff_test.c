#include "cli/run/handoff.h"

#include "base/memory.h"
#include "tests/unit.h"

enum { ITEMS = 2000, TAKERS = 3 };

typedef struct {
    Handoff *handoff;
    int appetite;
    pthread_t thread;
} Taker;

static void *take_items(void *context) {
    Taker *taker = context;
    for (int *item; taker->appetite > 0 && (item = handoff_take(taker->handoff)); taker->appetite--) ++*item;
    handoff_count_takers(taker->handoff, -1);
    return NULL;
}

// Offers every item, checks that those accepted were taken exactly once, and returns how many they were.
static int offer_all(int appetite) {
    Handoff handoff = HANDOFF_INITIALIZER;
    Taker takers[TAKERS];
    handoff_count_takers(&handoff, TAKERS);
    for (size_t i = 0; i < COUNT_OF(takers); i++) {
        takers[i] = (Taker){.handoff = &handoff, .appetite = appetite};
        assert_int_equal(pthread_create(&takers[i].thread, NULL, take_items, &takers[i]), 0);
    }
    int times_taken[ITEMS] = {0}, accepted = 0;
    while (accepted < ITEMS && handoff_give(&handoff, &times_taken[accepted])) accepted++;
    handoff_close(&handoff);
    for (size_t i = 0; i < COUNT_OF(takers); i++) pthread_join(takers[i].thread, NULL);
    for (int i = 0; i < ITEMS; i++) assert_int_equal(times_taken[i], i < accepted);
    return accepted;
}

static void each_item_is_taken_once(void **state) {
    (void)state;
    assert_int_equal(offer_all(ITEMS), ITEMS);
}

static void the_giver_learns_when_all_takers_have_left(void **state) {
    (void)state;
    assert_int_equal(offer_all(5), 5 * TAKERS);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_item_is_taken_once),
        cmocka_unit_test(the_giver_learns_when_all_takers_have_left),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
