// Bright things, whatever their shape. Every track that crosses one would be bright too, so they go first.
#pragma once

#include "client/tracks/pieces.h"
#include "client/tracks/spectrogram.h"

// Follows each from frame to frame, the strongest first, adds it to the pieces and cuts it out.
bool cut_out_ridges(Spectrogram *spectrogram, StopToken stop_token, Pieces *pieces, Error *error);
