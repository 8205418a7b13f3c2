#include "workunits/tree.h"

#include <stdlib.h>

#include "base/memory.h"
#include "workunits/limits.h"

enum { MAX_DEPTH = 64 };

typedef struct {
    size_t index[MAX_DEPTH];
    size_t depth;
} OpenElements;

static bool same_span(Span a, Span b) {
    return a.length == b.length && memcmp(a.start, b.start, a.length) == 0;
}

static bool open_element(Tree *tree, OpenElements *open, const Tag *tag, Error *error) {
    if (open->depth == MAX_DEPTH)
        return FAIL_AT(error, tree->markup, tag->start, "elements are nested past the limit of %d deep",
                       MAX_DEPTH);
    Element *elements = reserve(tree->elements, &tree->capacity, tree->count + 1, sizeof *elements, error);
    if (!elements) return false;
    tree->elements = elements;
    bool opening = tag->kind == TAG_OPENING;
    if (opening) open->index[open->depth++] = tree->count;
    elements[tree->count++] = (Element){.tag = *tag, .content = {tree->markup->at, 0}, .unclosed = opening};
    return true;
}

static bool close_element(Tree *tree, OpenElements *open, const Tag *tag, Error *error) {
    while (open->depth > 0) {
        size_t index = open->index[--open->depth];
        Element *element = &tree->elements[index];
        if (!same_span(element->tag.name, tag->name)) continue;
        element->content.length = (size_t)(tag->start - element->content.start);
        element->descendants = tree->count - index - 1;
        element->unclosed = false;
        return true;
    }
    return FAIL_AT(error, tree->markup, tag->start, "</%.*s> closes nothing in <%.*s>; is a line lost?",
                   SPAN_QUOTE(tag->name), SPAN_QUOTE(tree->elements->tag.name));
}

bool tree_read(Tree *tree, Markup *markup, const Tag *root, Error *error) {
    OpenElements open;
    open.depth = 0;
    tree->markup = markup;
    tree->count = 0;
    if (!open_element(tree, &open, root, error)) return false;

    Markup window = *markup;
    if (window.end - window.at > MAX_HEADER_BYTES) window.end = window.at + MAX_HEADER_BYTES;
    Tag tag;
    while (open.depth > 0 && markup_next_tag(&window, &tag)) {
        markup->at = window.at;
        if (!(tag.kind == TAG_CLOSING ? close_element : open_element)(tree, &open, &tag, error)) return false;
    }
    if (open.depth == 0) return true;
    if (window.end < markup->end)
        return FAIL_AT(error, markup, root->start, "<%.*s> does not end within the limit of %d MiB",
                       SPAN_QUOTE(root->name), MAX_HEADER_BYTES >> 20);
    return FAIL_AT(error, markup, markup->end, "the file is cut short inside <%.*s>; get it again",
                   SPAN_QUOTE(root->name));
}

void tree_free(Tree *tree) {
    free(tree->elements);
    *tree = (Tree){0};
}

const Element *element_child(const Element *parent, const Element *previous, const char *name) {
    Span wanted = {name, name ? strlen(name) : 0};
    const Element *child = previous ? previous + 1 + previous->descendants : parent + 1;
    for (; child <= parent + parent->descendants; child += 1 + child->descendants)
        if (!name || same_span(child->tag.name, wanted)) return child;
    return NULL;
}

bool tree_only_child(const Tree *tree, const Element *parent, const char *name, const Element **child,
                     Error *error) {
    *child = element_child(parent, NULL, name);
    for (const Element *each = *child; each; each = element_child(parent, each, name)) {
        if (each->unclosed)
            return FAIL_AT(error, tree->markup, each->tag.start, "<%s> is never closed", name);
        if (each != *child && !same_span(each->content, (*child)->content))
            return FAIL_AT(error, tree->markup, each->tag.start,
                           "a second <%s> in <%.*s> differs from the first; keep one", name,
                           SPAN_QUOTE(parent->tag.name));
    }
    return true;
}
