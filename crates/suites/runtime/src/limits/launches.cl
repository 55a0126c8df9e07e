// Each group has one or two work-items, and the first says which group it is in.
kernel void OWN(groups)(global uint *out, uint dimension) {
    if (get_local_id(dimension) == 0) {
        out[2 * get_group_id(dimension)] = (uint)get_global_id(dimension);
        out[2 * get_group_id(dimension) + 1] = (uint)get_num_groups(dimension);
    }
}

// Counts the runs of the first four and the last four work-items, and of eight round each of
// 2^31 and 2^32. It has no 64-bit numbers but size_t.
kernel void OWN(edges)(global uint *runs) {
    size_t id = get_global_id(1) * get_global_size(0) + get_global_id(0);
    size_t left = get_global_size(1) * get_global_size(0) - 1 - id;
    if (((id + 4) & 0x7FFFFFFF) < 8) atomic_inc(runs + ((id + 4) >> 31) * 8 + ((id + 4) & 7));
    if (left < 4) atomic_inc(runs + left);
}

// The array stays live across the barrier, and no compiler can know which word is wanted.
kernel void OWN(keep)(global uint *out, uint shift) {
    uint mine[WORDS], id = get_global_id(0);
    for (uint i = 0; i < WORDS; i++) mine[(i + shift) % WORDS] = i * 65536 + id;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[id] = mine[(id + 2 * shift) % WORDS];
}
