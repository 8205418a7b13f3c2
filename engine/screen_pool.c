#include "engine/screen_pool.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

// One workunit may be too big for a card. So many in a row mean that the card is lost.
enum { FAILURES_TO_GIVE_UP = 3 };

typedef struct {
    Screen *screen; // NULL until a twin is first needed
    int device, failures_running;
    bool lent, retired;
} Member;

struct ScreenPool {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    const Backend *backend;
    ScreenChoice choice;
    Screen model; // for its name
    int searches_a_device;
    size_t count;
    Member members[];
};

// A user who names a card twice has said how many searches it is to hold.
static bool names_a_device_twice(const Screens *screens) {
    for (size_t i = 0; i < screens->count; i++)
        for (size_t j = 0; j < i; j++)
            if (screens->devices[i] == screens->devices[j]) return true;
    return false;
}

// Stripes are sized by the clock. Twins take turns on a card, so theirs would be too short to share
// transforms well.
static Screen *pace_for_twins(const ScreenPool *pool, Screen *screen) {
    if (screen) screen->stripe_seconds *= pool->searches_a_device;
    return screen;
}

ScreenPool *screen_pool_create(Screens *screens, const ScreenChoice *choice, bool twins, Error *error) {
    const Backend *backend = &BACKENDS[screens->backend];
    const int searches_a_device = twins && !names_a_device_twice(screens) ? backend->searches_to_fill : 1;
    const size_t count = screens->count * searches_a_device;
    ScreenPool *pool = allocate(1, sizeof *pool + count * sizeof(Member), error);
    if (!pool) return NULL;
    pthread_mutex_init(&pool->lock, NULL);
    pthread_cond_init(&pool->changed, NULL);
    pool->backend = backend;
    pool->choice = *choice;
    pool->model = (Screen){.on_gpu = screens->items[0]->on_gpu};
    memcpy(pool->model.name, screens->items[0]->name, sizeof pool->model.name);
    pool->searches_a_device = searches_a_device;
    pool->count = count;
    for (size_t i = 0; i < count; i++)
        pool->members[i] =
            (Member){.screen = i < screens->count ? pace_for_twins(pool, screens->items[i]) : NULL,
                     .device = screens->devices[i % screens->count]};
    screens->count = 0;
    return pool;
}

void screen_pool_destroy(ScreenPool *pool) {
    if (!pool) return;
    for (Member *member = pool->members; member < pool->members + pool->count; member++)
        if (member->screen) member->screen->destroy(member->screen);
    pthread_cond_destroy(&pool->changed);
    pthread_mutex_destroy(&pool->lock);
    free(pool);
}

size_t screen_pool_size(const ScreenPool *pool) {
    return pool->count;
}

static Member *await_member(ScreenPool *pool) {
    for (;;) {
        bool any_left = false;
        for (Member *member = pool->members; member < pool->members + pool->count; member++) {
            if (!member->retired && !member->lent) return member;
            any_left |= !member->retired;
        }
        if (!any_left) return NULL;
        pthread_cond_wait(&pool->changed, &pool->lock);
    }
}

static void open_twin(ScreenPool *pool, Member *member) {
    Error ignored;
    pthread_mutex_unlock(&pool->lock);
    Screen *screen = pace_for_twins(pool, pool->backend->open(member->device, &pool->choice, &ignored));
    pthread_mutex_lock(&pool->lock);
    member->screen = screen;
    member->retired = !screen;
    if (!screen) pthread_cond_broadcast(&pool->changed);
}

Screen *screen_pool_borrow(ScreenPool *pool) {
    Screen *screen = NULL;
    pthread_mutex_lock(&pool->lock);
    for (Member *member; !screen && (member = await_member(pool));) {
        member->lent = true;
        if (!member->screen) open_twin(pool, member);
        screen = member->screen;
    }
    pthread_mutex_unlock(&pool->lock);
    return screen;
}

// A device that has failed gets no new twins. Returns whether it has an open screen besides this one.
static bool stop_twinning(ScreenPool *pool, const Member *failed) {
    bool has_twin = false;
    for (Member *member = pool->members; member < pool->members + pool->count; member++) {
        if (member == failed || member->device != failed->device) continue;
        member->retired |= !member->screen && !member->lent;
        has_twin |= member->screen && !member->retired;
    }
    return has_twin;
}

// The likeliest fault of a twin is that the card has no room for it, so it goes, and frees what it held.
bool screen_pool_return(ScreenPool *pool, const Screen *screen, bool failed) {
    pthread_mutex_lock(&pool->lock);
    Member *member = pool->members;
    while (member->screen != screen) member++;
    bool has_twin = failed && stop_twinning(pool, member);
    member->failures_running = failed ? member->failures_running + 1 : 0;
    member->retired = has_twin || member->failures_running == FAILURES_TO_GIVE_UP;
    member->lent = false;
    if (member->retired) {
        member->screen->destroy(member->screen);
        member->screen = NULL;
    }
    pthread_cond_broadcast(&pool->changed);
    pthread_mutex_unlock(&pool->lock);
    return has_twin;
}

static bool sum_on_borrowed_screen(Screen *screen, const TrackPass *pass, StopToken stop_token,
                                   TreeTracks *tracks, Error *error) {
    TrackScreen *stand_in = (TrackScreen *)screen;
    size_t before = tracks->count;
    for (Screen *real; (real = screen_pool_borrow(stand_in->pool));) {
        memcpy(screen->name, real->name, sizeof screen->name);
        tracks->count = before;
        bool summed = real->sum_tracks(real, pass, stop_token, tracks, error);
        if (!screen_pool_return(stand_in->pool, real, !summed && error->kind == ERROR_DEVICE)) return summed;
    }
    stand_in->found_none = true;
    return FAIL(error, ERROR_DEVICE, "no device is left");
}

TrackScreen screen_pool_track_screen(ScreenPool *pool) {
    TrackScreen stand_in = {pool->model, .pool = pool};
    stand_in.screen.sum_tracks = sum_on_borrowed_screen;
    return stand_in;
}
