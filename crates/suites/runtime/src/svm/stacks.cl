/* `words` holds a count of nodes, the top of each stack, and from FIRST on the nodes. A node has the
 * node below it, its value, and the value that its maker saw below it. Zero is no node. */
#define SHARED memory_order_seq_cst, memory_scope_all_svm_devices

kernel void push(global uint *words, uint stacks, uint first) {
    volatile global atomic_uint *atoms = (volatile global atomic_uint *)words;
    uint value = first + get_global_id(0), node = FIRST + 3 * atomic_fetch_add_explicit(atoms, 1u, SHARED);
    volatile global atomic_uint *top = atoms + 1 + value % stacks;
    uint below = atomic_load_explicit(top, SHARED);
    words[node + 1] = value;
    do {
        words[node] = below;
        words[node + 2] = below ? words[below + 1] : 0;
    } while (!atomic_compare_exchange_strong_explicit(top, &below, node, memory_order_seq_cst, SHARED));
}

/* Counts each value that lies in the right stack, and whose maker saw what is below it. */
kernel void tally(global const uint *words, uint values, global uint *counts) {
    uint stack = get_global_id(0), node = words[1 + stack], end = FIRST + 3 * values;
    for (uint steps = 0; node >= FIRST && node + 3 <= end && steps < values; steps++) {
        uint below = words[node], value = words[node + 1];
        uint under = below && below + 3 <= end ? words[below + 1] : 0;
        if (value < values && value % get_global_size(0) == stack && words[node + 2] == under) counts[value]++;
        node = below;
    }
}
