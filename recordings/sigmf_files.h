// Finds the two halves of a SigMF recording, side by side in a folder or together in an archive.
#pragma once

// The path of the metadata, if `path` is the other half of a pair or their common stem; else NULL. Release it
// with free().
char *sigmf_metadata_for(const char *path);
