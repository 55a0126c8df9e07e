
/* A user event that another thread completes: on request, or when an enqueue blocks for too long. */
typedef struct {
    cl_event event;
    unsigned longest_ms;
    cl_int ending;
    atomic_int asked, opened, ended;
} hold_t;

static THREAD(keep_hold) {
    hold_t *hold = argument;
    for (unsigned waited = 0; !hold->asked && waited < hold->longest_ms; waited++) pause_ms(1);
    hold->opened = 1;
    if (clSetUserEventStatus(hold->event, hold->ending)) finish(FAULT_SHOWN, "FAULT: cannot complete a user event");
    hold->ended = 1;
    return 0;
}

static inline void release_hold(hold_t *hold) {
    hold->asked = 1;
    while (!hold->ended) pause_ms(1);
}

static inline void need_hold_closed(hold_t *hold) {
    if (hold->opened) finish(FAULT_GONE, "ok: the driver blocked until the event was complete, as it may");
}
