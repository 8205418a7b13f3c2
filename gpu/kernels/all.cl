// The sources of the kernels that gpu/kernels/list.h names.
#include "gpu/kernels/spectra.cl"
