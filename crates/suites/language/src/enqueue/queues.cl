// == default
kernel void OWN(run)(global int *tally, global uint *out, uint number) {
    NOTE(tally, enqueue_kernel(QUEUE, AT_ONCE, ONE, ^{ *out = number; }));
}

// == none
// The specification gives queues no `==`, so only a refusal shows that one is null.
kernel void OWN(run)(global int *tally, global int *out) {
    int code = enqueue_kernel(QUEUE, AT_ONCE, ONE, ^{ atomic_inc(out); });
    out[1] = code;
    out[2] = code == CLK_INVALID_QUEUE || code == CLK_ENQUEUE_FAILURE;
}

// == full
// No child can start before the parent ends, so the queue may well fill.
kernel void OWN(run)(global int *tally, global int *balances, uint count) {
    for (uint i = 0; i < count; i++) {
        int code = enqueue_kernel(QUEUE, AFTERWARDS, ONE, ^{ balances[i] -= 1; });
        bool is_full = code == CLK_ENQUEUE_FAILURE || code == CLK_DEVICE_QUEUE_FULL || code == CLK_OUT_OF_RESOURCES;
        if (i == 0 || !is_full) NOTE(tally, code);
        balances[i] = code == CLK_SUCCESS;
    }
}

// == several
// A child on each queue waits for a user event, and one on the default queue waits for them all.
kernel void run(global int *tally, global uint *all, PARAMETERS) {
    queue_t queues[COUNT] = {QUEUES};
    global uint *gate = all + get_global_id(0) * (COUNT + 2), *sum = gate + 1, *cells = gate + 2;
    clk_event_t user = create_user_event(), events[COUNT];
    if (!NOTE(tally, is_valid_event(user) ? CLK_SUCCESS : CLK_ENQUEUE_FAILURE)) return;
    uint made = 0;
    for (; made < COUNT; made++) {
        void (^child)(void) = ^{ cells[made] += atomic_or(gate, 0) + made; };
        if (!NOTE(tally, enqueue_kernel(queues[made], AT_ONCE, ONE, 1, &user, &events[made], child))) break;
    }
    void (^add)(void) = ^{ for (uint i = 0; i < COUNT; i++) *sum += cells[i]; };
    if (made == COUNT) NOTE(tally, enqueue_kernel(QUEUE, AT_ONCE, ONE, COUNT, events, NULL, add));
    atomic_xchg(gate, 1);
    mem_fence(CLK_GLOBAL_MEM_FENCE);
    set_user_event_status(user, CL_COMPLETE);
    release_event(user);
    for (uint i = 0; i < made; i++) release_event(events[i]);
}
