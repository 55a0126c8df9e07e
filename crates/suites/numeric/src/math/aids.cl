// Integers only, and built apart from the function under test. The host audits both kernels.

// Fills the input with consecutive bit patterns, and each output with its own poison.
kernel void prepare(uint first, uint poison, global uint *in, global uint *w1, global uint *w2,
                    global uint *w3, global uint *w4, global uint *w8, global uint *w16) {
    size_t place = get_global_id(0);
    in[place] = first + (uint)place;
    w1[place] = poison;
    w2[place] = poison + 1;
    w3[place] = poison + 2;
    w4[place] = poison + 3;
    w8[place] = poison + 4;
    w16[place] = poison + 5;
}

// The list is a count, which goes on past the capacity, and then entries of three words.
void list_difference(global uint *list, uint place, uint width_index, uint scalar, uint other) {
    if (scalar == other) return;
    uint entry = atomic_inc(list);
    if (entry < CAPACITY) {
        list[1 + 3 * entry] = width_index;
        list[2 + 3 * entry] = place;
        list[3 + 3 * entry] = other;
    }
}

kernel void compare(global uint *list, global const uint *w1, global const uint *w2,
                    global const uint *w3, global const uint *w4, global const uint *w8,
                    global const uint *w16) {
    uint place = get_global_id(0);
    uint scalar = w1[place], others[5] = {w2[place], w3[place], w4[place], w8[place], w16[place]};
    for (uint i = 0; i < 5; i++) list_difference(list, place, i + 1, scalar, others[i]);
}
