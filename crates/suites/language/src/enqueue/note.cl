// The tally: commands accepted, refused for want of room, refused otherwise, and a code of those.
bool OWN(note)(global int *tally, int code) {
    bool is_exhausted = code == CLK_ENQUEUE_FAILURE || code == CLK_DEVICE_QUEUE_FULL ||
                        code == CLK_EVENT_ALLOCATION_FAILURE || code == CLK_OUT_OF_RESOURCES;
    atomic_inc(&tally[code == CLK_SUCCESS ? 0 : is_exhausted ? 1 : 2]);
    if (code != CLK_SUCCESS && !is_exhausted) atomic_xchg(&tally[3], code);
    return code == CLK_SUCCESS;
}
