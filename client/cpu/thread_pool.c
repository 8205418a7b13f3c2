#include "client/cpu/thread_pool.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/memory.h"
#include "base/os/threads.h"
#include "client/cpu/bin_search.h"
#include "client/cpu/spectrum_search.h"

enum { MOST_PROPOSALS = 1 << 17 }; // in a stripe that can be split

// A pair that would take longer is shared out, though each share must make the spectra again.
static const double LONGEST_JOB_SECONDS = 0.04;

// While the gate is open no bin can be ruled out, and each is fitted at every centre.
static const double FULL_FIT_SECONDS = 1e-4;

// A stripe in flight.
typedef struct {
    Stripe stripe; // its bars rise as jobs come back
    uint32_t pairs_taken, parts_taken, jobs_out;
    atomic_bool unwanted; // its outcome is settled, so jobs may end early
    StripeOutput output;
    ByStage seconds;
    bool failed;
    Error error;
} Flight;

typedef struct {
    ThreadPool *pool;
    pthread_t thread;
    SpectrumSearch *spectra;
    BinSearch *bins;
    Proposals found;
} Worker;

struct ThreadPool {
    const Setup *setup;
    StopToken stop_token;
    bool profiling;
    int threads, started;

    pthread_mutex_t lock; // guards all that follows, but for the workers
    pthread_cond_t work_arrived, stripe_done;
    size_t submitted, collected;
    bool stopping;
    Flight flights[MAX_STRIPES_IN_FLIGHT];
    Worker workers[];
};

static bool has_work(const Flight *flight) {
    return !flight->unwanted && flight->pairs_taken < flight->stripe.pair_count;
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

static uint32_t count_parts(const ThreadPool *pool, uint32_t index, Bars bars) {
    const Plan *plan = &pool->setup->prepared->plan;
    Pair pair = plan->pairs[index];
    const LengthPlan *at = &plan->lengths[pair.log_length];
    double seconds =
        pair_operations(plan, pair).of[STAGE_PULSES] * pool->setup->kernels->costs.of[STAGE_PULSES];
    if (at->gaussians && bars.gate_open) seconds += at->length * FULL_FIT_SECONDS;
    return (uint32_t)fmin(1 + seconds / LONGEST_JOB_SECONDS, pool->threads);
}

static Job take_job(Worker *worker, Flight *flight) {
    const ThreadPool *pool = worker->pool;
    uint32_t pair = flight->stripe.first_pair + flight->pairs_taken;
    Job job = {
        .setup = pool->setup,
        .stop_token = pool->stop_token,
        .unwanted = &flight->unwanted,
        .profiling = pool->profiling,
        .pair = pair,
        .part = flight->parts_taken++,
        .parts = count_parts(pool, pair, flight->stripe.bars),
        .probe = flight->stripe.probe,
        .bars = flight->stripe.bars,
        .found = &worker->found,
    };
    if (flight->parts_taken == job.parts) flight->pairs_taken++, flight->parts_taken = 0;
    flight->jobs_out++;
    return job;
}

static bool run_job(Worker *worker, Job *job) {
    Powers powers;
    worker->found.count = 0;
    if (job->profiling) job->lap_started = thread_seconds();
    return search_spectra(worker->spectra, job, &powers) && search_bins(worker->bins, job, &powers);
}

static void keep_findings(Flight *flight, Job *job) {
    StripeOutput *output = &flight->output;
    Bars *bars = &flight->stripe.bars;
    bars->spike = fmaxf(bars->spike, job->bars.spike);
    bars->autocorrelation = fmaxf(bars->autocorrelation, job->bars.autocorrelation);
    bars->pulse = fmaxf(bars->pulse, job->bars.pulse);
    output->mean_power[job->pair - flight->stripe.first_pair] = job->mean_power;
    if (job->pair == job->probe.pair) output->probed_power = job->probed_power;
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
    *worker = (Worker){.pool = pool,
                       .spectra = spectrum_search_create(prepared, error),
                       .bins = bin_search_create(prepared, error)};
    if (!worker->spectra || !worker->bins) return false;
    int failure = thread_start(&worker->thread, work, worker);
    return !failure || FAIL(error, ERROR_SYSTEM, "cannot start thread %d of %d (%s): ask for fewer",
                            pool->started + 1, pool->threads, strerror(failure));
}

ThreadPool *pool_start(const Setup *setup, int threads, StopToken stop_token, bool profiling, Error *error) {
    ThreadPool *pool = allocate(1, sizeof *pool + (size_t)threads * sizeof(Worker), error);
    if (!pool) return NULL;
    pool->setup = setup;
    pool->stop_token = stop_token;
    pool->profiling = profiling;
    pool->threads = threads;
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
        spectrum_search_destroy(worker->spectra);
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
    pthread_mutex_lock(&pool->lock);
    flight->stripe = *stripe;
    flight->pairs_taken = flight->parts_taken = 0;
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
    pthread_mutex_unlock(&pool->lock);

    for (int stage = 0; stage < STAGE_COUNT; stage++) seconds->of[stage] += flight->seconds.of[stage];
    if (flight->failed) {
        *error = flight->error;
        return false;
    }
    const StripeOutput *own = &flight->output;
    output->status = own->status;
    output->probed_power = own->probed_power;
    memcpy(output->mean_power, own->mean_power, flight->stripe.pair_count * sizeof(float));
    for (size_t i = 0; own->status == STRIPE_SCREENED && i < own->proposals.count; i++) {
        const Proposal *proposal = &own->proposals.items[i];
        if (proposal_still_matters(proposal, flight->stripe.bars) &&
            !proposals_append(&output->proposals, proposal, 1, error))
            return false;
    }
    return true;
}
