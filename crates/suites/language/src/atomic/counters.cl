kernel void OWN(count)(uint is_across, uint step, global const uint *words, global uint *totals,
        global uint *taken, local uint *scratch) {
    uint word = words[get_global_id(0)], me = get_local_id(0), group = get_local_size(0);
    uint members = is_across ? get_global_size(0) : group;
    uint set = is_across ? 0 : get_group_id(0);
    totals += set * COUNTERS;
    taken += set * LISTS * members;
#if IS_LOCAL
    for (uint i = me; i < COUNTERS; i += group) scratch[i] = totals[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    local A *counters = (local A *)scratch;
#else
    global A *counters = (global A *)totals;
#endif

    // A ticket that is handed out twice leaves a gap in its list.
#define TAKE(list, ticket, unit) { uint drawn = (ticket); \
        if (drawn % (unit) == 0 && drawn / (unit) < members) taken[(list) * members + drawn / (unit)] = 1; }
    TAKE(0, ADD(counters, 1), 1)
    if (word & 1) TAKE(1, ADD(counters + 1, 3), 3)
    if (word & 2) TAKE(2, -SUB(counters + 2, step), step)
    uint bin = 3 + (word >> 8) % (LISTS - 3);
    TAKE(bin, ADD(counters + bin, 1), 1)
#undef TAKE

    // Nothing uses these results.
    ADD(counters + LISTS, word);
    MOST(counters + LISTS + 1, word);
    XOR(counters + LISTS + 2, word);
    if (word & 4) XOR(counters + LISTS + 3, 5);

#if IS_LOCAL
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint i = me; i < COUNTERS; i += group) totals[i] = scratch[i];
#endif
}
