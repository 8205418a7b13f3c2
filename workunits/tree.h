// One element with everything in it: a header or a signal.
#pragma once

#include "workunits/markup.h"

typedef struct {
    Tag tag;
    Span content;       // all that stands between its tags
    size_t descendants; // they follow it directly in the tree
    bool unclosed;      // then it is empty, and what seemed to be in it belongs to its parent
} Element;

// All zeros is an empty tree. It points into the file's bytes, and can be filled again and again.
typedef struct {
    const Markup *markup;
    Element *elements; // in the file's order, the root first
    size_t count, capacity;
} Tree;

// Reads on from the root's tag to its end. No element may be larger than MAX_HEADER_BYTES.
bool tree_read(Tree *tree, Markup *markup, const Tag *root, Error *error);
void tree_free(Tree *tree);

// The child after `previous`, or the first if that is NULL; only those with the name, unless that is NULL.
const Element *element_child(const Element *parent, const Element *previous, const char *name);

// Sets `child` to NULL if there is none. Two that differ are an error, and so is one that is never closed.
bool tree_only_child(const Tree *tree, const Element *parent, const char *name, const Element **child,
                     Error *error);
