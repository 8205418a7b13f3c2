#include "workunits/header_text.h"

#include <stdlib.h>
#include <strings.h>

#include "base/memory.h"
#include "base/memory_file.h"
#include "base/text.h"
#include "workunits/limits.h"
#include "workunits/signal.h"

typedef struct {
    FILE *stream;
    char *scratch; // room for the content of any element
    size_t scratch_size;
} Printer;

static bool is_named(Span name, const char *word) {
    return name.length == strlen(word) && strncasecmp(name.start, word, name.length) == 0;
}

static bool belongs_in_header(const Element *element) {
    static const char *const outer[] = {"result", "workunit", "workunit_header", "data",
                                        "setiathome_version"};
    Span name = element->tag.name;
    if (element->unclosed || strncasecmp(name.start, "best_", strlen("best_")) == 0) return false;
    for (size_t i = 0; i < name.length; i++)
        if (strchr("-.:", name.start[i])) return false; // a pattern would see <spike> in <spike-x>
    for (size_t i = 0; i < COUNT_OF(outer); i++)
        if (is_named(name, outer[i])) return false;
    for (SignalKind kind = 0; kind < SIGNAL_KINDS; kind++)
        if (is_named(name, signal_kind_name(kind))) return false;
    return true;
}

// Keeps a list of numbers and nothing else, so that its length as printed is known.
static size_t squeeze_list(char *text) {
    size_t length = 0;
    for (const char *at = text; *at; at++)
        if (strchr("0123456789+-.eE,", *at)) text[length++] = *at;
    text[length] = '\0';
    return length;
}

static void print_leaf(const Printer *printer, const Element *element) {
    markup_plain_text(element->content, printer->scratch, printer->scratch_size);
    if (span_is(tag_attribute(&element->tag, "encoding"), "x-csv"))
        fprintf(printer->stream, " length=%zu encoding=\"x-csv\"", squeeze_list(printer->scratch));
    fputc('>', printer->stream);
    text_print_markup(printer->stream, printer->scratch);
}

// Markup in a name is part of the name.
static bool is_leaf(const Element *element) {
    return element->descendants == 0 || span_is(element->tag.name, "name");
}

static void print_name(FILE *stream, int indent, const char *bracket, const Element *element) {
    for (int i = 0; i < indent; i++) fputs("  ", stream);
    fputs(bracket, stream);
    fwrite(element->tag.name.start, 1, element->tag.name.length, stream);
}

// NOLINTNEXTLINE(misc-no-recursion): tree_read limits the depth
static void print_element(const Printer *printer, const Element *element, int depth) {
    bool leaf = is_leaf(element), any_child = false;
    print_name(printer->stream, depth, "<", element);
    if (leaf)
        print_leaf(printer, element);
    else
        fputc('>', printer->stream);
    for (const Element *child = NULL; !leaf && (child = element_child(element, child, NULL));) {
        if (!belongs_in_header(child)) continue;
        if (!any_child) fputc('\n', printer->stream);
        any_child = true;
        print_element(printer, child, depth + 1);
    }
    print_name(printer->stream, any_child ? depth : 0, "</", element);
    fputs(">\n", printer->stream);
}

bool header_text_from_tree(const Tree *tree, char **text, Error *error) {
    Printer printer = {.scratch_size = tree->elements->content.length + 1};
    printer.scratch = allocate(printer.scratch_size, 1, error);
    MemoryFile file;
    if (!printer.scratch || !memory_file_open(&file, error)) {
        free(printer.scratch);
        return false;
    }
    printer.stream = file.stream;
    print_element(&printer, tree->elements, 0);
    free(printer.scratch);
    if (!memory_file_close(&file, error)) return false;
    *text = file.data;
    return file.size <= MAX_HEADER_BYTES ||
           FAIL(error, ERROR_INPUT, "the header, one element a line, is larger than the limit of %d MiB",
                MAX_HEADER_BYTES >> 20);
}
