
/* Waits for a command without flushing its queue. */
static inline void poll_event(cl_event event) {
    for (unsigned waited = 0; waited < patience_ms; waited++) {
        cl_int now;
        if (clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof now, &now, NULL) || now <= CL_COMPLETE) return;
        pause_ms(1);
    }
}
