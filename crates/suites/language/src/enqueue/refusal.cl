// The valid call, and then the one that `spoil` makes invalid. Only the first child may run.
kernel void OWN(run)(global int *tally, global int *out, uint spoil) {
    void (^child)(void) = ^{ atomic_inc(out); };
    void (^with_local)(local void *) = ^(local void *p) { atomic_inc(out); };
    queue_t queue = QUEUE, none = CLK_NULL_QUEUE;
    clk_event_t user = create_user_event(), marker = CLK_NULL_EVENT, invalid = CLK_NULL_EVENT;
    if (!is_valid_event(user)) {
        NOTE(tally, CLK_ENQUEUE_FAILURE);
        return;
    }
    int code = CALL;
    if (!spoil) NOTE(tally, code);
    out[1] = code;
    out[2] = code == REASON || code == CLK_ENQUEUE_FAILURE;
    set_user_event_status(user, CL_COMPLETE);
    release_event(user);
    if (code == CLK_SUCCESS && is_valid_event(marker)) release_event(marker);
}
