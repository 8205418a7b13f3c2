// The sources of the kernels that gpu/kernels/list.h names.
#include "gpu/kernels/shared_lags.cl"
#include "gpu/kernels/shared_spikes.cl"
#include "gpu/kernels/spectra.cl"
#include "gpu/kernels/track_sums.cl"
