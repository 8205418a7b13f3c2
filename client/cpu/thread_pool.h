// The CPU screen's threads. They take jobs in order from whichever stripe in flight has some left, so
// none waits at the end of a stripe.
#pragma once

#include "client/cpu/setup.h"

typedef struct ThreadPool ThreadPool;

// Borrows `setup`.
ThreadPool *pool_start(const Setup *setup, int threads, StopToken stop_token, bool profiling, Error *error);

// Drops the stripes in flight, ends the threads and frees the thread pool.
void pool_stop(ThreadPool *pool);

bool pool_submit(ThreadPool *pool, const Stripe *stripe, Error *error);

// Waits for the oldest stripe, and adds the processor time that it took to `seconds` if profiling.
bool pool_collect(ThreadPool *pool, StripeOutput *output, ByStage *seconds, Error *error);
