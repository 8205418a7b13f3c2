// The sums of the track search on a GPU.
#pragma once

#include "gpu/device.h"

// A Screen's `sum_tracks`. The queue must be idle, and the arena grows to what is needed.
bool queue_track_sums(Queue *queue, DeviceBuffer *arena, const TrackPass *pass, StopToken stop_token,
                      TreeTracks *tracks, Error *error);
