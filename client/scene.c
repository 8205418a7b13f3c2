#include "client/scene.h"

#include <stdlib.h>

#include "base/memory.h"
#include "client/smoothing.h"
#include "dsp/statistics.h"

static bool prepare_samples(const Workunit *workunit, Scene *scene, Error *error) {
    scene->samples = allocate_aligned(workunit->header.sample_count, sizeof(Sample), error);
    if (!scene->samples) return false;
    workunit_unpack(workunit, scene->samples);
    if (!smooth_baseline(&workunit->header, scene->samples, error)) return false;
    scene->sample_power = mean_power(scene->samples, workunit->header.sample_count);
    return true;
}

bool scene_create(const Workunit *workunit, Scene *scene, Error *error) {
    *scene = (Scene){.header = &workunit->header};
    if (plan_create(scene->header, &scene->plan, error) && prepare_samples(workunit, scene, error))
        return true;
    scene_free(scene);
    return false;
}

void scene_free(Scene *scene) {
    plan_free(&scene->plan);
    free(scene->samples);
    *scene = (Scene){0};
}

Turn scene_chirp(const Scene *scene, double drift_rate) {
    double sample_rate = scene->header->sample_rate;
    // Official results de-chirp at the rate rounded to single precision.
    return turn_from(to_single(drift_rate) / (2 * sample_rate * sample_rate));
}
