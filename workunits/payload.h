// The <data> element in its two encodings.
#pragma once

#include <stdint.h>
#include <stdio.h>

#include "workunits/markup.h"

// Reads on from the <data> tag, and fills all `size` bytes of `payload`.
bool payload_read(Markup *markup, const Tag *data, uint8_t *payload, size_t size, Error *error);

void payload_print(FILE *stream, const uint8_t *payload, size_t size, bool binary);
