#define ATOMICALLY memory_order_relaxed, memory_scope_work_group

// Sub-groups take turns to raise a counter, in an order that no serial schedule can follow. Each
// turn is the sub-group that has it, and the counter before and after. A sub-group that has polled
// 2^32 times in vain sets `stuck`, which ends all waiting.
kernel void OWN(relay)(global uint *places, uint count, global const uint *turns, global uint *seen) {
    local atomic_uint counter, stuck;
    REPORT_PLACE;
    if (get_local_linear_id() == 0) {
        atomic_store_explicit(&counter, 0, ATOMICALLY);
        atomic_store_explicit(&stuck, 0, ATOMICALLY);
    }
    work_group_barrier(CLK_LOCAL_MEM_FENCE);

    for (uint turn = 0; turn < count; turn++) {
        if (turns[3 * turn] != get_sub_group_id()) continue;
        if (get_sub_group_local_id() == 0) {
            uint before = turns[3 * turn + 1], after = turns[3 * turn + 2], last = 0;
            for (uint polls = 1; atomic_load_explicit(&counter, ATOMICALLY) != before
                                 && !atomic_load_explicit(&stuck, ATOMICALLY); polls++)
                if (polls == 0) atomic_store_explicit(&stuck, 1, ATOMICALLY);
            for (uint step = before; step < after; step++)
                last = atomic_fetch_add_explicit(&counter, 1, ATOMICALLY);
            seen[get_group_id(0) * count + turn] = last + 1;
        }
        sub_group_barrier(CLK_LOCAL_MEM_FENCE);
    }
}

#undef ATOMICALLY
