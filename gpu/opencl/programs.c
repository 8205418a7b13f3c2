#include "gpu/opencl/programs.h"

#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "base/folder.h"
#include "base/input_file.h"
#include "base/memory.h"
#include "base/output_file.h"

// Made by embed.awk.
#define DECLARE_SOURCE(name, file) extern const char *const OPENCL_SOURCE_##file[];
DECLARE_SOURCE(shared, ALL)
EACH_OPENCL_KERNEL(DECLARE_SOURCE)

// The kernels of one source stand together, and make one program.
#define SHARED_ROW(name) {#name, OPENCL_SOURCE_ALL},
#define OPENCL_ROW(name, file) {#name, OPENCL_SOURCE_##file},
static const struct {
    const char *name;
    const char *const *source;
} KERNELS[] = {EACH_KERNEL(SHARED_ROW) EACH_OPENCL_KERNEL(OPENCL_ROW)};

// No option that assumes finite numbers may be added: the kernels count on infinities.
static const char OPTIONS[] =
    "-cl-std=CL1.2 -cl-single-precision-constant -cl-mad-enable -cl-denorms-are-zero -w";

enum { MOST_CACHED_BYTES = 64 << 20 };

// Stands before the driver's binary in a file, since a driver may crash on one that is not its own.
typedef struct {
    uint32_t origin; // a checksum of the source, the options, the device and the driver
    uint32_t checksum;
} Label;

typedef struct {
    const Opencl *cl;
    const Card *card;
    cl_context context;
    const char *const *source;
    cl_uint line_count;
    uint32_t origin;
} Recipe;

static uint32_t add_to_checksum(uint32_t checksum, const char *text) {
    return (uint32_t)crc32_z(checksum, (const Bytef *)text, strlen(text) + 1);
}

static Label label_for(const Recipe *recipe, const unsigned char *binary, size_t size) {
    return (Label){recipe->origin, (uint32_t)crc32_z(0, binary, size)};
}

static cl_int build(const Recipe *recipe, cl_program program) {
    return recipe->cl->BuildProgram(program, 1, &recipe->card->id, OPTIONS, NULL, NULL);
}

static cl_program read_program(const Recipe *recipe, const char *path) {
    Bytes file;
    if (!input_file_read(path, MOST_CACHED_BYTES, &file, &(Error){0})) return NULL;
    cl_program program = NULL;
    if (file.size > sizeof(Label)) {
        const unsigned char *binary = (unsigned char *)file.data + sizeof(Label);
        size_t size = file.size - sizeof(Label);
        Label label = label_for(recipe, binary, size);
        if (memcmp(&label, file.data, sizeof label) == 0)
            program = recipe->cl->CreateProgramWithBinary(recipe->context, 1, &recipe->card->id, &size,
                                                          &binary, NULL, NULL);
    }
    free(file.data);
    if (!program || build(recipe, program) == CL_SUCCESS) return program;
    recipe->cl->ReleaseProgram(program);
    return NULL;
}

static void save_program(const Recipe *recipe, cl_program program, const char *folder, const char *path) {
    Error ignored;
    size_t size = 0;
    if (!folder_create(folder, &ignored) ||
        recipe->cl->GetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL) || size == 0)
        return;
    Label *label = allocate(1, sizeof *label + size, &ignored);
    if (!label) return;
    unsigned char *binary = (unsigned char *)(label + 1);
    if (!recipe->cl->GetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL)) {
        *label = label_for(recipe, binary, size);
        output_file_sweep(path);
        output_file_save(path, label, sizeof *label + size, &ignored);
    }
    free(label);
}

static void report_build_log(const Recipe *recipe, cl_program program, Error *error) {
    size_t size = 0;
    recipe->cl->GetProgramBuildInfo(program, recipe->card->id, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char *log = allocate(size + 1, 1, error);
    if (!log) return;
    recipe->cl->GetProgramBuildInfo(program, recipe->card->id, CL_PROGRAM_BUILD_LOG, size, log, NULL);
    for (char *end = log; (end = strchr(end, '\n'));) *end = ' ';
    error_set(error, ERROR_DEVICE, "the OpenCL driver could not compile the kernels: %s", log);
    free(log);
}

static cl_program compile(const Recipe *recipe, Error *error) {
    cl_int status;
    cl_program program = recipe->cl->CreateProgramWithSource(recipe->context, recipe->line_count,
                                                             (const char **)recipe->source, NULL, &status);
    if (!status) status = build(recipe, program);
    if (opencl_ok(status, "compiling", error)) return program;
    if (status == CL_BUILD_PROGRAM_FAILURE) report_build_log(recipe, program, error);
    if (program) recipe->cl->ReleaseProgram(program);
    return NULL;
}

// A device has one file for each program, so a new driver or release replaces the old one's.
static cl_program make_program(Recipe recipe, const char *name, KernelCache *cache, Error *error) {
    const Card *card = recipe.card;
    uint32_t device =
        add_to_checksum(add_to_checksum(add_to_checksum(0, card->vendor), card->name), card->version);
    recipe.origin = add_to_checksum(add_to_checksum(device, card->driver), OPTIONS);
    while (recipe.source[recipe.line_count])
        recipe.origin = add_to_checksum(recipe.origin, recipe.source[recipe.line_count++]);
    if (!cache->folder) return compile(&recipe, error);

    char *path = allocate_text(error, "%s/opencl-%08x-%s.bin", cache->folder, (unsigned)device, name);
    if (!path) return NULL;
    cl_program program = cache->distrusted ? NULL : read_program(&recipe, path);
    cache->used |= program != NULL;
    if (!program) {
        program = compile(&recipe, error);
        if (program) save_program(&recipe, program, cache->folder, path);
    }
    free(path);
    return program;
}

bool kernels_create(const Opencl *cl, const Card *card, cl_context context, KernelCache *cache,
                    Kernel *kernels, Error *error) {
    for (size_t i = 0; i < OPENCL_KERNEL_COUNT;) {
        Recipe recipe = {cl, card, context, .source = KERNELS[i].source};
        cl_program program = make_program(recipe, KERNELS[i].name, cache, error);
        if (!program) return false;
        cl_int status = CL_SUCCESS;
        for (; !status && i < OPENCL_KERNEL_COUNT && KERNELS[i].source == recipe.source; i++) {
            kernels[i].handle = cl->CreateKernel(program, KERNELS[i].name, &status);
            if (!status)
                status = cl->GetKernelInfo(kernels[i].handle, CL_KERNEL_NUM_ARGS, sizeof(cl_uint),
                                           &kernels[i].argument_count, NULL);
        }
        cl->ReleaseProgram(program); // its kernels keep it
        if (!opencl_ok(status, "loading a kernel", error)) return false;
    }
    return true;
}

void kernels_release(const Opencl *cl, Kernel *kernels) {
    for (size_t i = 0; i < OPENCL_KERNEL_COUNT; i++)
        if (kernels[i].handle) cl->ReleaseKernel(kernels[i].handle);
}
