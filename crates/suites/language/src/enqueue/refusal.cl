// If `is_invalid`, one argument of a valid call is changed. Only the valid call's child may run.
kernel void OWN(run)(global int *tally, global int *out, uint is_invalid) {
    queue_t queue = QUEUE;
    clk_event_t user = create_user_event(), waited = user, *list = &waited, event;
    uint items = 1, side = 1, count = 1, bytes = 4;
    if (!is_valid_event(user)) {
        NOTE(tally, CLK_ENQUEUE_FAILURE);
        return;
    }
    if (is_invalid) {
        CHANGE;
    }
#if IS_MARKER
    int code = enqueue_marker(queue, count, list, &event);
#else
    void (^child)(local void *) = ^(local void *p) { atomic_inc(out); };
    int code = enqueue_kernel(queue, AT_ONCE, ndrange_1D(items, side), count, list, &event, child, bytes);
#endif
    if (!is_invalid) NOTE(tally, code);
    out[1] = code;
    out[2] = code == REASON || code == CLK_ENQUEUE_FAILURE;
    set_user_event_status(user, CL_COMPLETE);
    release_event(user);
    if (code == CLK_SUCCESS) release_event(event);
}
