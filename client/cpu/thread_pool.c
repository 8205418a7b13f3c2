#include "client/cpu/thread_pool.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/clock.h"
#include "base/memory.h"
#include "base/os/threads.h"
#include "client/cpu/group_search.h"
#include "client/cpu/peak_search.h"

enum { MOST_PROPOSALS = 1 << 17 }; // in a stripe that can be split

// A stripe in flight.
typedef struct {
    Stripe stripe; // its bars rise as jobs come back
    Schedule schedule;
    uint32_t assignments_taken, parts_taken, jobs_out;
    uint32_t end_pair;                  // where it has been cut short
    uint32_t reports[MAX_STRIPE_PAIRS]; // sure ones, for each pair
    atomic_bool unwanted;               // its outcome is settled, so jobs may end early
    StripeOutput output;
    ByStage seconds;
    bool failed;
    Error error;
} Flight;

typedef struct {
    ThreadPool *pool;
    pthread_t thread;
    Workspace space;
    BinSearch *bins;
    Proposals found;
} Worker;

struct ThreadPool {
    const Setup *setup;
    StopToken stop_token;
    bool profiling;
    int threads, started;
    size_t shared_room; // of each worker

    pthread_mutex_t lock; // guards all that follows, but for the workers
    pthread_cond_t work_arrived, stripe_done;
    size_t submitted, collected;
    bool stopping;
    Flight flights[MAX_STRIPES_IN_FLIGHT];
    Worker workers[];
};

static bool has_work(const Flight *flight) {
    return !flight->unwanted && flight->assignments_taken < flight->schedule.count &&
           flight->schedule.items[flight->assignments_taken].pairs[0] < flight->end_pair;
}

static bool is_done(const Flight *flight) {
    return !has_work(flight) && flight->jobs_out == 0;
}

// NULL when the thread pool is stopping.
static Flight *await_work(ThreadPool *pool) {
    while (!pool->stopping) {
        for (size_t i = pool->collected; i < pool->submitted; i++) {
            Flight *flight = &pool->flights[i % MAX_STRIPES_IN_FLIGHT];
            if (has_work(flight)) return flight;
        }
        pthread_cond_wait(&pool->work_arrived, &pool->lock);
    }
    return NULL;
}

static void raise_bars(Bars *bars, Bars to) {
    bars->spike = fmaxf(bars->spike, to.spike);
    bars->autocorrelation = fmaxf(bars->autocorrelation, to.autocorrelation);
    bars->pulse = fmaxf(bars->pulse, to.pulse);
}

static Job take_job(Worker *worker, Flight *flight) {
    const ThreadPool *pool = worker->pool;
    // Should an earlier stripe be thrown away, so is this one.
    for (size_t i = pool->collected; &pool->flights[i % MAX_STRIPES_IN_FLIGHT] != flight; i++)
        raise_bars(&flight->stripe.bars, pool->flights[i % MAX_STRIPES_IN_FLIGHT].stripe.bars);
    Job job = {
        .setup = pool->setup,
        .stop_token = pool->stop_token,
        .unwanted = &flight->unwanted,
        .profiling = pool->profiling,
        .assignment = flight->schedule.items[flight->assignments_taken],
        .part = flight->parts_taken++,
        .end_pair = flight->end_pair,
        .signals_left = flight->stripe.signals_left,
        .probe = flight->stripe.probe,
        .bars = flight->stripe.bars,
        .found = &worker->found,
        .mean_power = 1,
        .probed_power = NAN,
    };
    job.pair = job.assignment.pairs[0];
    if (flight->parts_taken == job.assignment.parts) flight->assignments_taken++, flight->parts_taken = 0;
    flight->jobs_out++;
    return job;
}

static bool run_job(Worker *worker, Job *job) {
    worker->found.count = 0;
    if (job->profiling) job->lap_started = thread_seconds();
    if (job->assignment.method == BY_PAIR) return search_pair(&worker->space, worker->bins, job);
    if (job->assignment.method == BY_INTERPOLATION) return search_group(&worker->space, worker->bins, job);
    return search_peaks(&worker->space, job);
}

// Ends the stripe with the pair by which the search will have overflowed.
static void cut_short(Flight *flight, const Job *job) {
    const uint32_t first = flight->stripe.first_pair;
    for (const Proposal *proposal = job->found->items; proposal < job->found->items + job->found->count;
         proposal++)
        flight->reports[proposal->place.pair - first] +=
            is_sure_to_report(&job->setup->prepared->header->settings, proposal);
    uint32_t end = first;
    for (uint32_t reports = 0; end < MIN(flight->end_pair, job->end_pair) && reports < job->signals_left;
         end++)
        reports += flight->reports[end - first];
    flight->end_pair = end;
}

static void keep_findings(Flight *flight, Job *job) {
    StripeOutput *output = &flight->output;
    raise_bars(&flight->stripe.bars, job->bars);
    for (uint32_t i = 0; i < job->assignment.pair_count; i++) {
        float *mean_power = &output->mean_power[job->assignment.pairs[i] - flight->stripe.first_pair];
        *mean_power = further_from_1(*mean_power, job->mean_power);
    }
    if (!isnan(job->probed_power)) output->probed_power = job->probed_power;
    if (job->reports) cut_short(flight, job);
    if (flight->stripe.pair_count > 1 && output->proposals.count + job->found->count > MOST_PROPOSALS) {
        output->status = STRIPE_CROWDED;
    } else if (job->found->count) {
        job->failed =
            !proposals_append(&output->proposals, job->found->items, job->found->count, &job->error);
    }
}

static void hand_in(Flight *flight, Job *job, bool finished) {
    flight->jobs_out--;
    for (int stage = 0; stage < STAGE_COUNT; stage++) flight->seconds.of[stage] += job->seconds.of[stage];
    if (flight->unwanted) return;
    if (finished) keep_findings(flight, job);
    if (job->stopped) flight->output.status = STRIPE_ABANDONED;
    if (job->failed) flight->failed = true, flight->error = job->error;
    flight->unwanted = flight->failed || flight->output.status != STRIPE_SCREENED;
}

static void *work(void *context) {
    Worker *worker = context;
    ThreadPool *pool = worker->pool;
    pthread_mutex_lock(&pool->lock);
    for (Flight *flight; (flight = await_work(pool));) {
        Job job = take_job(worker, flight);
        pthread_mutex_unlock(&pool->lock);
        bool finished = run_job(worker, &job);
        pthread_mutex_lock(&pool->lock);
        hand_in(flight, &job, finished);
        if (is_done(flight)) pthread_cond_signal(&pool->stripe_done);
    }
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

static bool start_worker(ThreadPool *pool, Worker *worker, Error *error) {
    const Prepared *prepared = pool->setup->prepared;
    *worker = (Worker){.pool = pool, .bins = bin_search_create(prepared, error)};
    if (!worker->bins || !workspace_create(prepared, pool->shared_room, &worker->space, error)) return false;
    int failure = thread_start(&worker->thread, work, worker);
    return !failure || FAIL(error, ERROR_SYSTEM, "cannot start thread %d of %d (%s): ask for fewer",
                            pool->started + 1, pool->threads, strerror(failure));
}

static size_t shared_room(const Setup *setup) {
    size_t room = 0;
    for (int log_length = 0; log_length < LOG_LENGTHS; log_length++) {
        const LengthPlan *at = &setup->prepared->plan.lengths[log_length];
        Method method = setup->sharing[log_length].method;
        if (method != BY_PAIR)
            room = MAX(room, method == BY_INTERPOLATION ? group_search_room(at) : peak_search_room(at));
    }
    return room;
}

ThreadPool *pool_start(const Setup *setup, int threads, StopToken stop_token, bool profiling, Error *error) {
    ThreadPool *pool = allocate(1, sizeof *pool + (size_t)threads * sizeof(Worker), error);
    if (!pool) return NULL;
    pool->setup = setup;
    pool->stop_token = stop_token;
    pool->profiling = profiling;
    pool->threads = threads;
    pool->shared_room = shared_room(setup);
    pthread_mutex_init(&pool->lock, NULL);
    pthread_cond_init(&pool->work_arrived, NULL);
    pthread_cond_init(&pool->stripe_done, NULL);
    while (pool->started < threads && start_worker(pool, &pool->workers[pool->started], error))
        pool->started++;
    if (pool->started == threads) return pool;
    pool_stop(pool);
    return NULL;
}

void pool_stop(ThreadPool *pool) {
    if (!pool) return;
    pthread_mutex_lock(&pool->lock);
    pool->stopping = true;
    for (size_t i = 0; i < MAX_STRIPES_IN_FLIGHT; i++) pool->flights[i].unwanted = true;
    pthread_cond_broadcast(&pool->work_arrived);
    pthread_mutex_unlock(&pool->lock);

    for (int i = 0; i < pool->threads; i++) {
        Worker *worker = &pool->workers[i];
        if (i < pool->started) pthread_join(worker->thread, NULL);
        workspace_free(&worker->space);
        bin_search_destroy(worker->bins);
        proposals_free(&worker->found);
    }
    for (size_t i = 0; i < MAX_STRIPES_IN_FLIGHT; i++) proposals_free(&pool->flights[i].output.proposals);
    pthread_cond_destroy(&pool->stripe_done);
    pthread_cond_destroy(&pool->work_arrived);
    pthread_mutex_destroy(&pool->lock);
    free(pool);
}

bool pool_submit(ThreadPool *pool, const Stripe *stripe, Error *error) {
    if (pool->submitted - pool->collected == MAX_STRIPES_IN_FLIGHT) {
        return FAIL(error, ERROR_SYSTEM, "the CPU screen was given more stripes than it can hold");
    }
    Flight *flight = &pool->flights[pool->submitted % MAX_STRIPES_IN_FLIGHT];
    schedule_stripe(pool->setup->prepared, pool->setup->sharing, stripe, pool->threads, &flight->schedule);
    for (uint32_t i = 0; i < stripe->pair_count; i++)
        flight->output.mean_power[i] = 1, flight->reports[i] = 0;
    pthread_mutex_lock(&pool->lock);
    flight->stripe = *stripe;
    if (stripe->signals_left == 0) flight->stripe.signals_left = UINT32_MAX;
    flight->end_pair = stripe->first_pair + stripe->pair_count;
    flight->assignments_taken = flight->parts_taken = 0;
    flight->output.probed_power = NAN;
    flight->unwanted = flight->failed = false;
    flight->output.status = STRIPE_SCREENED;
    flight->output.proposals.count = 0;
    flight->seconds = (ByStage){0};
    pool->submitted++;
    pthread_cond_broadcast(&pool->work_arrived);
    pthread_mutex_unlock(&pool->lock);
    return true;
}

bool pool_collect(ThreadPool *pool, StripeOutput *output, ByStage *seconds, Error *error) {
    Flight *flight = &pool->flights[pool->collected % MAX_STRIPES_IN_FLIGHT];
    pthread_mutex_lock(&pool->lock);
    while (!is_done(flight)) pthread_cond_wait(&pool->stripe_done, &pool->lock);
    pool->collected++;
    if (pool->collected < pool->submitted)
        raise_bars(&pool->flights[pool->collected % MAX_STRIPES_IN_FLIGHT].stripe.bars, flight->stripe.bars);
    pthread_mutex_unlock(&pool->lock);

    for (int stage = 0; stage < STAGE_COUNT; stage++) seconds->of[stage] += flight->seconds.of[stage];
    if (flight->failed) {
        *error = flight->error;
        return false;
    }
    const StripeOutput *own = &flight->output;
    output->status = own->status;
    output->pairs_left_out = flight->stripe.first_pair + flight->stripe.pair_count - flight->end_pair;
    output->probed_power = own->probed_power;
    memcpy(output->mean_power, own->mean_power, flight->stripe.pair_count * sizeof(float));
    for (size_t i = 0; own->status == STRIPE_SCREENED && i < own->proposals.count; i++) {
        const Proposal *proposal = &own->proposals.items[i];
        if (proposal->place.pair < flight->end_pair &&
            proposal_still_matters(proposal, flight->stripe.bars) &&
            !proposals_append(&output->proposals, proposal, 1, error))
            return false;
    }
    return true;
}
