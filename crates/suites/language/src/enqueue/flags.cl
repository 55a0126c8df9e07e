// Each level enqueues the next and only then writes its own row, from what other items wrote to the
// row before. With BY_GROUP each group has a chain of its own, in which the other groups idle.
void OWN(level)(global int *tally, global uint *rows, uint level, uint chain, local uint *shared) {
    size_t items = get_global_size(0), me = get_global_id(0);
    size_t side = get_local_size(0), lane = get_local_id(0);
    if (BY_GROUP && get_group_id(0) != chain) return;
    if (level + 1 < LEVELS && (BY_GROUP ? lane : me) == 0) {
        ndrange_t range = ndrange_1D(items, side);
#if HAS_LOCAL
        void (^next)(local void *) = ^(local void *p) { OWN(level)(tally, rows, level + 1, chain, p); };
        uint bytes = side * sizeof(uint);
#else
        void (^next)(void) = ^{ OWN(level)(tally, rows, level + 1, chain, 0); };
#endif
#if HAS_EVENTS
        clk_event_t user = create_user_event(), done;
        if (NOTE(tally, is_valid_event(user) ? CLK_SUCCESS : CLK_ENQUEUE_FAILURE)) {
#if HAS_LOCAL
            int code = enqueue_kernel(QUEUE, FLAG, range, 1, &user, &done, next, bytes);
#else
            int code = enqueue_kernel(QUEUE, FLAG, range, 1, &user, &done, next);
#endif
            set_user_event_status(user, CL_COMPLETE);
            release_event(user);
            if (NOTE(tally, code)) release_event(done);
        }
#elif HAS_LOCAL
        NOTE(tally, enqueue_kernel(QUEUE, FLAG, range, next, bytes));
#else
        NOTE(tally, enqueue_kernel(QUEUE, FLAG, range, next));
#endif
    }
    // A child that need not wait may rely only on the host's row.
    global uint *last = rows + (WAITS ? level : 0) * items;
    uint neighbour = last[me - lane + (lane + 1) % side];
#if HAS_LOCAL
    shared[lane] = last[me];
    barrier(CLK_LOCAL_MEM_FENCE);
    neighbour = shared[(lane + 1) % side];
#endif
    uint far = last[BY_GROUP ? me - lane + side - 1 - lane : items - 1 - me];
    rows[(level + 1) * items + me] = 3 * far + neighbour + level;
}

kernel void OWN(run)(global int *tally, global uint *rows, local uint *shared) {
    OWN(level)(tally, rows, 0, get_group_id(0), shared);
}
