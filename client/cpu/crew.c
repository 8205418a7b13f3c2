#include "client/cpu/crew.h"

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/memory.h"
#include "client/cpu/bin_search.h"
#include "client/cpu/spectrum_search.h"

enum { MOST_CANDIDATES = 1 << 17 }; // in a stripe that can be split

// A pair that would take longer is shared out, though each share must make the spectra again.
static const double LONGEST_JOB_SECONDS = 0.04;

// While the gate is open no bin can be ruled out, and each is fitted at every centre.
static const double FULL_FIT_SECONDS = 1e-4;

// A stripe in flight.
typedef struct {
    Stripe stripe; // its bars rise as jobs come back
    uint32_t pairs_taken, parts_taken, jobs_out;
    atomic_bool unwanted; // its outcome is settled, so jobs may end early
    Harvest harvest;
    ByStage seconds;
    bool failed;
    Error error;
} Flight;

typedef struct {
    Crew *crew;
    pthread_t thread;
    SpectrumSearch *spectra;
    BinSearch *bins;
    Candidates found;
} Worker;

struct Crew {
    const Setup *setup;
    Leash leash;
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

// NULL when the crew is stopping.
static Flight *await_work(Crew *crew) {
    while (!crew->stopping) {
        for (size_t i = crew->collected; i < crew->submitted; i++) {
            Flight *flight = &crew->flights[i % MAX_STRIPES_IN_FLIGHT];
            if (has_work(flight)) return flight;
        }
        pthread_cond_wait(&crew->work_arrived, &crew->lock);
    }
    return NULL;
}

static uint32_t count_parts(const Crew *crew, uint32_t index, Bars bars) {
    const Plan *plan = &crew->setup->scene->plan;
    Pair pair = plan->pairs[index];
    const LengthPlan *at = &plan->lengths[pair.log_length];
    double seconds =
        pair_operations(plan, pair).of[STAGE_PULSES] * crew->setup->kernels->costs.of[STAGE_PULSES];
    if (at->gaussians && bars.gate_open) seconds += at->length * FULL_FIT_SECONDS;
    return (uint32_t)fmin(1 + seconds / LONGEST_JOB_SECONDS, crew->threads);
}

static Job take_job(Worker *worker, Flight *flight) {
    const Crew *crew = worker->crew;
    uint32_t pair = flight->stripe.first_pair + flight->pairs_taken;
    Job job = {
        .setup = crew->setup,
        .leash = crew->leash,
        .unwanted = &flight->unwanted,
        .profiling = crew->profiling,
        .pair = pair,
        .part = flight->parts_taken++,
        .parts = count_parts(crew, pair, flight->stripe.bars),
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
    Harvest *harvest = &flight->harvest;
    Bars *bars = &flight->stripe.bars;
    bars->spike = fmaxf(bars->spike, job->bars.spike);
    bars->autocorrelation = fmaxf(bars->autocorrelation, job->bars.autocorrelation);
    bars->pulse = fmaxf(bars->pulse, job->bars.pulse);
    harvest->mean_power[job->pair - flight->stripe.first_pair] = job->mean_power;
    if (job->pair == job->probe.pair) harvest->probed_power = job->probed_power;
    if (flight->stripe.pair_count > 1 && harvest->candidates.count + job->found->count > MOST_CANDIDATES) {
        harvest->status = STRIPE_CROWDED;
    } else if (job->found->count) {
        job->failed =
            !candidates_append(&harvest->candidates, job->found->items, job->found->count, &job->error);
    }
}

static void hand_in(Flight *flight, Job *job, bool finished) {
    flight->jobs_out--;
    for (int stage = 0; stage < STAGE_COUNT; stage++) flight->seconds.of[stage] += job->seconds.of[stage];
    if (flight->unwanted) return;
    if (finished) keep_findings(flight, job);
    if (job->stopped) flight->harvest.status = STRIPE_ABANDONED;
    if (job->failed) flight->failed = true, flight->error = job->error;
    flight->unwanted = flight->failed || flight->harvest.status != STRIPE_SCREENED;
}

static void *work(void *context) {
    Worker *worker = context;
    Crew *crew = worker->crew;
    pthread_mutex_lock(&crew->lock);
    for (Flight *flight; (flight = await_work(crew));) {
        Job job = take_job(worker, flight);
        pthread_mutex_unlock(&crew->lock);
        bool finished = run_job(worker, &job);
        pthread_mutex_lock(&crew->lock);
        hand_in(flight, &job, finished);
        if (is_done(flight)) pthread_cond_signal(&crew->stripe_done);
    }
    pthread_mutex_unlock(&crew->lock);
    return NULL;
}

// Signals are the owner's business: a thread inherits the mask that it was started under.
static bool start_worker(Crew *crew, Worker *worker, Error *error) {
    const Scene *scene = crew->setup->scene;
    *worker = (Worker){.crew = crew,
                       .spectra = spectrum_search_create(scene, error),
                       .bins = bin_search_create(scene, error)};
    if (!worker->spectra || !worker->bins) return false;
    sigset_t blocked, before;
    sigemptyset(&blocked);
    sigaddset(&blocked, SIGALRM);
    sigaddset(&blocked, SIGINT);
    sigaddset(&blocked, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &blocked, &before);
    int failure = pthread_create(&worker->thread, NULL, work, worker);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return !failure || FAIL(error, ERROR_SYSTEM, "cannot start thread %d of %d (%s): ask for fewer",
                            crew->started + 1, crew->threads, strerror(failure));
}

Crew *crew_start(const Setup *setup, int threads, Leash leash, bool profiling, Error *error) {
    Crew *crew = allocate(1, sizeof *crew + (size_t)threads * sizeof(Worker), error);
    if (!crew) return NULL;
    crew->setup = setup;
    crew->leash = leash;
    crew->profiling = profiling;
    crew->threads = threads;
    pthread_mutex_init(&crew->lock, NULL);
    pthread_cond_init(&crew->work_arrived, NULL);
    pthread_cond_init(&crew->stripe_done, NULL);
    while (crew->started < threads && start_worker(crew, &crew->workers[crew->started], error))
        crew->started++;
    if (crew->started == threads) return crew;
    crew_stop(crew);
    return NULL;
}

void crew_stop(Crew *crew) {
    if (!crew) return;
    pthread_mutex_lock(&crew->lock);
    crew->stopping = true;
    for (size_t i = 0; i < MAX_STRIPES_IN_FLIGHT; i++) crew->flights[i].unwanted = true;
    pthread_cond_broadcast(&crew->work_arrived);
    pthread_mutex_unlock(&crew->lock);

    for (int i = 0; i < crew->threads; i++) {
        Worker *worker = &crew->workers[i];
        if (i < crew->started) pthread_join(worker->thread, NULL);
        spectrum_search_destroy(worker->spectra);
        bin_search_destroy(worker->bins);
        candidates_free(&worker->found);
    }
    for (size_t i = 0; i < MAX_STRIPES_IN_FLIGHT; i++) candidates_free(&crew->flights[i].harvest.candidates);
    pthread_cond_destroy(&crew->stripe_done);
    pthread_cond_destroy(&crew->work_arrived);
    pthread_mutex_destroy(&crew->lock);
    free(crew);
}

bool crew_submit(Crew *crew, const Stripe *stripe, Error *error) {
    if (crew->submitted - crew->collected == MAX_STRIPES_IN_FLIGHT) {
        return FAIL(error, ERROR_SYSTEM, "the CPU screen was given more stripes than it can hold");
    }
    Flight *flight = &crew->flights[crew->submitted % MAX_STRIPES_IN_FLIGHT];
    pthread_mutex_lock(&crew->lock);
    flight->stripe = *stripe;
    flight->pairs_taken = flight->parts_taken = 0;
    flight->unwanted = flight->failed = false;
    flight->harvest.status = STRIPE_SCREENED;
    flight->harvest.candidates.count = 0;
    flight->seconds = (ByStage){0};
    crew->submitted++;
    pthread_cond_broadcast(&crew->work_arrived);
    pthread_mutex_unlock(&crew->lock);
    return true;
}

bool crew_collect(Crew *crew, Harvest *harvest, ByStage *seconds, Error *error) {
    Flight *flight = &crew->flights[crew->collected % MAX_STRIPES_IN_FLIGHT];
    pthread_mutex_lock(&crew->lock);
    while (!is_done(flight)) pthread_cond_wait(&crew->stripe_done, &crew->lock);
    crew->collected++;
    pthread_mutex_unlock(&crew->lock);

    for (int stage = 0; stage < STAGE_COUNT; stage++) seconds->of[stage] += flight->seconds.of[stage];
    if (flight->failed) {
        *error = flight->error;
        return false;
    }
    const Harvest *own = &flight->harvest;
    harvest->status = own->status;
    harvest->probed_power = own->probed_power;
    memcpy(harvest->mean_power, own->mean_power, flight->stripe.pair_count * sizeof(float));
    for (size_t i = 0; own->status == STRIPE_SCREENED && i < own->candidates.count; i++) {
        const Candidate *candidate = &own->candidates.items[i];
        if (candidate_still_matters(candidate, flight->stripe.bars) &&
            !candidates_append(&harvest->candidates, candidate, 1, error))
            return false;
    }
    return true;
}
