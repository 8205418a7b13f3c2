// A k-d tree for each kind. A node knows the box around its points, and no point is nearer than its box.
#include "validator/signal_index.h"

#include <math.h>
#include <stdlib.h>

#include "base/memory.h"

enum { LEAF_POINTS = 8, NEAR_MISS_STEPS = 200, STEPS_A_SEARCH = 300, SPARE_STEPS = 2000000 };

typedef struct {
    double at[MOST_RULES];
} Point;

typedef struct Node {
    Point low, high;
    size_t first, count;       // in the index's `order`
    const struct Node *halves; // two, or NULL in a leaf
} Node;

struct SignalIndex {
    const Signal *signals;
    Point *points; // one for each signal
    bool *removed; // likewise
    size_t *order; // signals' numbers, those of a node together
    Node *nodes;   // the first are the roots, one for each kind
    size_t node_count, steps, searches;
    Rules rules[SIGNAL_KINDS];
};

typedef struct {
    const Point *points;
    size_t axis;
} SortKey;

typedef struct {
    SignalIndex *index;
    const Rules *rules;
    Point wanted;
    const Signal *nearest;
    double gap;
    size_t last_near_miss_step;
} Search;

static Point point_of(const Rules *rules, const Signal *signal) {
    Point point = {0};
    for (size_t axis = 0; axis < rules->count; axis++)
        point.at[axis] = ruled_value(rules->items[axis], signal);
    return point;
}

static int compare_along_axis(const void *a, const void *b, void *context) {
    const SortKey *key = context;
    double left = key->points[*(const size_t *)a].at[key->axis];
    double right = key->points[*(const size_t *)b].at[key->axis];
    return (left > right) - (left < right);
}

// Sets the node's box, and returns the axis along which that is widest.
static size_t enclose(const SignalIndex *index, const Rules *rules, Node *node) {
    node->low = node->high = index->points[index->order[node->first]];
    for (size_t i = 1; i < node->count; i++) {
        const Point *point = &index->points[index->order[node->first + i]];
        for (size_t axis = 0; axis < rules->count; axis++) {
            if (point->at[axis] < node->low.at[axis]) node->low.at[axis] = point->at[axis];
            if (point->at[axis] > node->high.at[axis]) node->high.at[axis] = point->at[axis];
        }
    }
    size_t widest = 0;
    double most = 0;
    for (size_t axis = 0; axis < rules->count; axis++) {
        const Rule *rule = rules->items[axis];
        double low = node->low.at[axis], high = node->high.at[axis];
        double width =
            rule->measure == MEASURE_HOURS ? (high - low) / rule->tolerance : rule_gap(rule, low, high);
        if (width > most) most = width, widest = axis;
    }
    return widest;
}

// As near the middle as it can be without parting equal values, so that the halves' boxes do not overlap.
static size_t cut_point(const size_t *sorted, size_t count, SortKey *key) {
    size_t middle = count / 2;
    for (size_t away = 0; middle + away < count; away++) {
        size_t below = middle - away, above = middle + away;
        if (below > 0 && compare_along_axis(&sorted[below - 1], &sorted[below], key)) return below;
        if (compare_along_axis(&sorted[above - 1], &sorted[above], key)) return above;
    }
    return middle;
}

static void grow(SignalIndex *index, const Rules *rules, Node *node) {
    SortKey key = {index->points, enclose(index, rules, node)};
    if (node->count <= LEAF_POINTS) return;
    qsort_r(index->order + node->first, node->count, sizeof *index->order, compare_along_axis, &key);
    size_t cut = cut_point(index->order + node->first, node->count, &key);

    Node *halves = index->nodes + index->node_count;
    index->node_count += 2;
    halves[0] = (Node){.first = node->first, .count = cut};
    halves[1] = (Node){.first = node->first + cut, .count = node->count - cut};
    node->halves = halves;
    grow(index, rules, &halves[0]);
    grow(index, rules, &halves[1]);
}

static void plant_trees(SignalIndex *index, size_t count, Purpose purpose) {
    size_t placed = 0;
    index->node_count = SIGNAL_KINDS;
    for (SignalKind kind = 0; kind < SIGNAL_KINDS; kind++) {
        Node *root = &index->nodes[kind];
        index->rules[kind] = rules_of(kind, purpose);
        root->first = placed;
        for (size_t i = 0; i < count; i++) {
            if (index->signals[i].kind != kind) continue;
            index->points[i] = point_of(&index->rules[kind], &index->signals[i]);
            index->order[placed++] = i;
        }
        root->count = placed - root->first;
        if (root->count) grow(index, &index->rules[kind], root);
    }
}

SignalIndex *signal_index_create(const Signal *signals, size_t count, Purpose purpose, Error *error) {
    SignalIndex *index = allocate(1, sizeof *index, error);
    if (!index) return NULL;
    index->signals = signals;
    index->points = allocate(count, sizeof *index->points, error);
    index->removed = allocate(count, sizeof *index->removed, error);
    index->order = allocate(count, sizeof *index->order, error);
    index->nodes = allocate(SIGNAL_KINDS + 2 * count, sizeof *index->nodes, error);
    if (!index->points || !index->removed || !index->order || !index->nodes) {
        signal_index_destroy(index);
        return NULL;
    }
    plant_trees(index, count, purpose);
    return index;
}

void signal_index_destroy(SignalIndex *index) {
    if (!index) return;
    free(index->points);
    free(index->removed);
    free(index->order);
    free(index->nodes);
    free(index);
}

// Gives up as soon as the box is known to be no nearer than what has been found.
static double gap_to_box(Search *search, const Point *low, const Point *high) {
    search->index->steps++;
    double worst = 0;
    for (size_t axis = 0; axis < search->rules->count && worst < search->gap; axis++) {
        const Rule *rule = search->rules->items[axis];
        double at = search->wanted.at[axis], least = low->at[axis], most = high->at[axis];
        if (at >= least && at <= most) continue;
        double gap = rule_gap(rule, at, at < least ? least : most);
        if (rule->measure == MEASURE_HOURS) gap = fmin(gap, rule_gap(rule, at, at < least ? most : least));
        if (gap > worst) worst = gap;
    }
    return worst;
}

static void search_leaf(Search *search, const Node *leaf) {
    const SignalIndex *index = search->index;
    for (size_t i = 0; i < leaf->count; i++) {
        size_t number = index->order[leaf->first + i];
        double gap = gap_to_box(search, &index->points[number], &index->points[number]);
        if (index->removed[number] || (search->nearest && gap >= search->gap)) continue;
        search->nearest = &index->signals[number];
        search->gap = gap;
    }
}

static bool is_spent(const SignalIndex *index) {
    return index->steps > SPARE_STEPS + STEPS_A_SEARCH * index->searches;
}

static bool is_worth_a_look(const Search *search, double gap) {
    if (is_spent(search->index) || (search->nearest && gap >= search->gap)) return false;
    return gap <= 1 || search->index->steps <= search->last_near_miss_step;
}

static void search_node(Search *search, const Node *node) {
    if (!node->halves) {
        search_leaf(search, node);
        return;
    }
    double gaps[2];
    for (int i = 0; i < 2; i++) gaps[i] = gap_to_box(search, &node->halves[i].low, &node->halves[i].high);
    int nearer = gaps[1] < gaps[0];
    if (is_worth_a_look(search, gaps[nearer])) search_node(search, &node->halves[nearer]);
    if (is_worth_a_look(search, gaps[!nearer])) search_node(search, &node->halves[!nearer]);
}

const Signal *signal_index_nearest(SignalIndex *index, const Signal *wanted) {
    if (is_spent(index)) return NULL;
    index->searches++;
    const Rules *rules = &index->rules[wanted->kind];
    Search search = {index, rules, point_of(rules, wanted), NULL, INFINITY, index->steps + NEAR_MISS_STEPS};
    search_node(&search, &index->nodes[wanted->kind]);
    return search.nearest;
}

void signal_index_remove(SignalIndex *index, const Signal *signal) {
    index->removed[signal - index->signals] = true;
}

bool signal_index_check(const SignalIndex *index, Error *error) {
    if (!is_spent(index)) return true;
    return FAIL(error, ERROR_INPUT,
                "so many signals are nearly alike that matching them passes the limit of %d steps each",
                STEPS_A_SEARCH);
}
