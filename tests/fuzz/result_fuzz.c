// Any bytes are refused with a message, or give a result that survives being written, and in whose header
// not even a plain search for text finds a signal.
#include <string.h>

#include "base/memory.h"
#include "base/memory_file.h"
#include "tests/fuzz/fuzz.h"
#include "workunits/result.h"

static void check_rewritten(const Header *header, const Result *result) {
    Error error;
    MemoryFile file;
    REQUIRE(memory_file_open(&file, &error));
    result_print(file.stream, header, result);
    REQUIRE(memory_file_close(&file, &error));
    Header header_again;
    Result again;
    REQUIRE(result_parse(file.data, file.size, &header_again, &again, &error));
    REQUIRE(strcmp(header_again.text, header->text) == 0);
    REQUIRE(again.count == result->count && again.overflow == result->overflow);
    header_free(&header_again);
    result_free(&again);
    free(file.data);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const char *const signal_tags[] = {"<spike>", "<autocorr>", "<gaussian>",
                                              "<pulse>", "<triplet>",  "<best_"};
    Error error = {0};
    Header header;
    Result result;
    if (!result_parse(data, size, &header, &result, &error)) {
        REQUIRE(error.message[0]);
        return 0;
    }
    for (size_t i = 0; i < COUNT_OF(signal_tags); i++) REQUIRE(!strcasestr(header.text, signal_tags[i]));
    check_rewritten(&header, &result);
    header_free(&header);
    result_free(&result);
    return 0;
}
