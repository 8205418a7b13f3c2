#include "engine/shard.h"

#include <stdio.h>
#include <string.h>

#include "base/text.h"

bool shard_parse(const char *text, Shard *shard, Error *error) {
    *shard = (Shard){0, 1};
    if (!text) return true;
    char index[24];
    size_t length = strcspn(text, "/");
    snprintf(index, sizeof index, "%.*s", (int)length, text);
    if (text[length] == '/' && length < sizeof index && text_to_unsigned(index, &shard->index) &&
        text_to_unsigned(text + length + 1, &shard->count) && shard->index < shard->count)
        return true;
    return FAIL(error, ERROR_INPUT, "--shard takes I/N, in which I runs from 0 to N-1, such as 0/4, not '%s'",
                text);
}
