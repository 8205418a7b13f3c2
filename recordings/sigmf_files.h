// Finds the two halves of a SigMF recording, side by side in a folder or together in an archive.
#pragma once

#include "recordings/recording.h"

#define SIGMF_META ".sigmf-meta"
#define SIGMF_DATA ".sigmf-data"

// The metadata's path has SIGMF_META in its last part. Errors name the file.
bool sigmf_open_pair(const char *meta_path, Recording *recording, Error *error);
bool sigmf_open_archive(const char *path, Recording *recording, Error *error);
