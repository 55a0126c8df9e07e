
/* A value that an object had, how much more often it was found than put there, and its set. */
typedef struct {
    uint64_t place, value;
    long long excess;
    size_t parent;
    int is_used;
} node_t;

static uint64_t word_at(const void *words, size_t size, size_t index) {
    uint64_t word = 0;
    memcpy(&word, (const char *)words + size * index, size);
    return word;
}

static size_t node_of(node_t *nodes, size_t room, uint64_t place, uint64_t value) {
    size_t at = (((value ^ (value >> 32)) + (place << 20)) * 0x9e3779b97f4a7c15u >> 32) % room;
    while (nodes[at].is_used && (nodes[at].place != place || nodes[at].value != value)) at = (at + 1) % room;
    if (!nodes[at].is_used) nodes[at] = (node_t){place, value, 0, at, 1};
    return at;
}

static size_t root_of(node_t *nodes, size_t at) {
    while (nodes[at].parent != at) at = nodes[at].parent = nodes[nodes[at].parent].parent;
    return at;
}

static void add_step(node_t *nodes, size_t room, uint64_t place, uint64_t before, uint64_t after) {
    size_t from = node_of(nodes, room, place, before), to = node_of(nodes, room, place, after);
    nodes[from].excess++, nodes[to].excess--;
    from = root_of(nodes, from), to = root_of(nodes, to);
    nodes[to].parent = from;
}

/* `records` holds what each call returned, then what each left, then the place of each. Some order
 * explains them just if they make one trail from each object's first value to its last. */
static void expect_serial_order(size_t size, const void *records, size_t calls, const void *first,
                                const void *last, size_t places) {
    size_t room = 3 * (calls + places);
    node_t *nodes = calloc(room, sizeof *nodes);
    if (!nodes) finish(CANNOT_RUN, "out of memory");
    for (size_t place = 0; place < places; place++)
        add_step(nodes, room, place, word_at(last, size, place), word_at(first, size, place));
    for (size_t call = 0; call < calls; call++) {
        uint64_t place = word_at(records, size, 2 * calls + call);
        if (place < places) add_step(nodes, room, place, word_at(records, size, call), word_at(records, size, calls + call));
    }
    for (size_t at = 0; at < room; at++) {
        if (!nodes[at].is_used) continue;
        size_t start = node_of(nodes, room, nodes[at].place, word_at(first, size, nodes[at].place));
        if (nodes[at].excess <= 0 && root_of(nodes, at) == root_of(nodes, start)) continue;
        printf("object %llu: no order of the calls explains the bits 0x%llx\n",
               (unsigned long long)nodes[at].place, (unsigned long long)nodes[at].value);
        finish(FAULT_SHOWN, "FAULT: the calls were not atomic, or did something else");
    }
}
