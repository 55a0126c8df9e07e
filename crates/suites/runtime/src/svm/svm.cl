kernel void store(global uint *out, uint value) { *out = value; }

kernel void add_in_place(global uint *words, uint addend) { words[get_global_id(0)] += addend; }

kernel void peek_global(global const uchar *byte, global uchar *out, uint index) { out[index] = *byte; }

kernel void peek_constant(constant uchar *byte, global uchar *out, uint index) { out[index] = *byte; }

kernel void invert_own(global uchar *bytes, uint owners, uint own) { bytes[owners * get_global_id(0) + own] ^= 0xFF; }

kernel void copy_bytes(global const uchar *from, global uchar *to) { to[get_global_id(0)] = from[get_global_id(0)]; }

typedef struct {
    global uint *targets[3];
} holder_t;

kernel void add_through(global const holder_t *holder, uint addend) {
    for (uint i = 0; i < 3; i++) holder->targets[i][get_global_id(0)] += addend + i;
}

typedef struct node {
    global struct node *next;
    size_t value;
} node_t;

/* Each work-item links one list, whose nodes take turns among four pools. The last two pools start
 * `skip` nodes after their pointers. */
kernel void link(global node_t *a, global node_t *b, global node_t *c, global node_t *d, uint skip, uint length) {
    global node_t *pools[4] = {a, b, c + skip, d + skip}, *next = 0;
    size_t list = get_global_id(0), lists = get_global_size(0);
    for (uint place = length; place-- > 0;) {
        global node_t *node = pools[place % 4] + place / 4 * lists + list;
        node->next = next;
        node->value = list * length + place + 1;
        next = node;
    }
}

kernel void walk(global node_t *a, global node_t *b, global node_t *c, global node_t *d, global uint *out, uint length) {
    global node_t *node = a + get_global_id(0);
    for (uint place = 0; place < length && node; place++, node = node->next)
        out[get_global_id(0) * length + place] = node->value;
}
