kernel void locate(global uint *data, global ulong *address) {
    *address = (ulong)(uintptr_t)data;
}

kernel void update(global uint *data, uint addend) {
    data[get_global_id(0)] = 3 * data[get_global_id(0)] + addend;
}

kernel void update_before(global uint *end, uint addend) {
    global uint *word = end - 1 - get_global_id(0);
    *word = 3 * *word + addend;
}

// The second dimension selects the address.
kernel void update_indirectly(global const ulong *addresses, uint addend) {
    global uint *data = (global uint *)(uintptr_t)addresses[get_global_id(1)];
    data[get_global_id(0)] = 3 * data[get_global_id(0)] + addend;
}

kernel void each_kind(global ulong *data, local ulong *shared, ulong value, constant ulong *table) {
    shared[0] = value + table[0];
    data[0] = shared[0];
}
