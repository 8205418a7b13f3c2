// One pass over each segment finds its mean and its three highest points. Only where the third may be hot,
// which is rare, does the block go back to list the hot points and look for a triplet.
#include "client/sift/triplet_sift.h"
#include "gpu/kernels/findings.h"
#include "gpu/opencl/kernels/numbers.h"

enum { MOST_HOT_POINTS = 192 }; // a segment with more goes to the judge untested

typedef struct {
    float sum, first, second, third;
} Survey;

DEVICE_FUNCTION void rank_point(Survey *survey, float value) {
    survey->third = fmaxf(survey->third, fminf(survey->second, value));
    survey->second = fmaxf(survey->second, fminf(survey->first, value));
    survey->first = fmaxf(survey->first, value);
}

// Of the points `first`, `first + apart`, ... of a column.
DEVICE_FUNCTION Survey survey_column(const PairSet *set, GLOBAL const float *column, uint32_t first,
                                     uint32_t apart) {
    Survey survey = {0, 0, 0, 0};
    for (uint32_t point = first; point < set->segment_length; point += 16 * apart) {
        float values[16], sum = 0;
#pragma unroll
        for (uint32_t i = 0; i < 16; i++)
            values[i] =
                point + i * apart < set->segment_length ? column[(point + i * apart) << set->log_length] : 0;
#pragma unroll
        for (uint32_t i = 0; i < 16; i++) sum += values[i], rank_point(&survey, values[i]);
        survey.sum += sum;
    }
    return survey;
}

typedef struct {
    uint32_t bin;
    float mean, highest;
} Suspect;

typedef struct {
    uint32_t count;
    HotPoint found[MOST_HOT_POINTS], sorted[MOST_HOT_POINTS];
} HotPoints;

// The whole block lists a column's hot points, and sorts them by counting. Thread 0 learns the answer.
DEVICE_FUNCTION bool may_have_triplet(const PairSet *set, GLOBAL const float *column, float mean,
                                      LOCAL HotPoints *hot) {
    float threshold = set->triplet_thresh * mean, slack = bin_slack(set->precision, mean);
    uint32_t thread = thread_in_block();
    if (thread == 0) hot->count = 0;
    block_barrier();
#pragma unroll 4
    for (uint32_t point = thread; point < set->segment_length; point += THREADS) {
        float power = column[point << set->log_length];
        if (power < threshold * (1 - slack)) continue;
        uint32_t index = atomic_count(&hot->count, 1);
        if (index < MOST_HOT_POINTS) hot->found[index] = hot_point(point, power >= threshold * (1 + slack));
    }
    block_barrier();
    uint32_t count = hot->count;
    if (thread < count && count <= MOST_HOT_POINTS) {
        uint32_t earlier = 0;
        for (uint32_t other = 0; other < count; other++) earlier += hot->found[other] < hot->found[thread];
        hot->sorted[earlier] = hot->found[thread];
    }
    block_barrier();
    return thread == 0 && (count > MOST_HOT_POINTS || may_hold_triplet(hot->sorted, count));
}

KERNEL(THREADS)
segments(Columns job, BUFFER(const float, power), BUFFER(const Rate, rates), BUFFER(float, means),
         BUFFER(float, peaks), BUFFER(Findings, findings)) {
    OPEN(power), OPEN(rates), OPEN(means), OPEN(peaks), OPEN(findings);
    SHARED Survey surveys[THREADS];
    SHARED Suspect suspects[THREADS];
    SHARED uint32_t suspect_count;
    SHARED HotPoints hot;
    const PairSet *set = &job.set;
    uint32_t thread = thread_in_block(), columns = 1 << job.log_columns;
    uint32_t in_set = block_in_grid() >> (set->log_length - job.log_columns);
    uint32_t rate = in_set / set->segment_count, segment = in_set % set->segment_count;
    uint32_t bin = ((block_in_grid() << job.log_columns) & (set->length - 1)) + (thread & (columns - 1));
    power += (rate << set->log_samples) + (first_of_segment(set, segment) << set->log_length);

    Survey survey = survey_column(set, power + bin, thread >> job.log_columns, THREADS >> job.log_columns);
    surveys[thread] = survey;
    if (thread == 0) suspect_count = 0;
    block_barrier();
    if (thread < columns) {
        for (uint32_t other = thread + columns; other < THREADS; other += columns) {
            survey.sum += surveys[other].sum;
            rank_point(&survey, surveys[other].first);
            rank_point(&survey, surveys[other].second);
            rank_point(&survey, surveys[other].third);
        }
        float mean = survey.sum / (float)set->segment_length;
        uint32_t column = (in_set << set->log_length) + bin;
        if (set->pulses) means[column] = mean, peaks[column] = survey.first;
        if (set->triplets && bin != 0 && !surely_silent(mean) &&
            survey.third >= set->triplet_thresh * mean * (1 - bin_slack(set->precision, mean)))
            suspects[atomic_count(&suspect_count, 1)] = (Suspect){bin, mean, survey.first};
    }
    block_barrier();
    for (uint32_t i = 0; i < suspect_count; i++) {
        Suspect suspect = suspects[i];
        Place place = {TRIPLET, rates[rate].pair[0], suspect.bin, segment, 0};
        if (may_have_triplet(set, power + suspect.bin, suspect.mean, &hot))
            send(set, findings,
                 triplet_proposal(place, suspect.highest / suspect.mean,
                                  bin_slack(set->precision, suspect.mean)));
    }
}
