// Any bytes are refused with a message, or give a workunit that can be planned and survives being written.
#include <string.h>

#include "base/memory_file.h"
#include "client/plan.h"
#include "tests/fuzz/fuzz.h"
#include "workunits/workunit.h"

static void check_rewritten(const Workunit *workunit) {
    Error error;
    MemoryFile file;
    REQUIRE(memory_file_open(&file, &error));
    workunit_print(file.stream, workunit, true);
    REQUIRE(memory_file_close(&file, &error));
    Workunit again;
    REQUIRE(workunit_parse(file.data, file.size, &again, &error));
    REQUIRE(strcmp(again.header.text, workunit->header.text) == 0);
    REQUIRE(memcmp(again.payload, workunit->payload, payload_size(&workunit->header)) == 0);
    workunit_free(&again);
    free(file.data);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Error error = {0};
    Workunit workunit;
    if (!workunit_parse(data, size, &workunit, &error)) {
        REQUIRE(error.message[0]);
        return 0;
    }
    check_rewritten(&workunit);
    Plan plan;
    if (plan_create(&workunit.header, &plan, &error)) plan_free(&plan);
    workunit_free(&workunit);
    return 0;
}
