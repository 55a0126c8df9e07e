
/* Gives a command that should not run the time to do so. */
static inline void watch_event(cl_event event, unsigned ms) {
    cl_int now;
    while (ms-- && !clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof now, &now, NULL) && now > CL_COMPLETE) pause_ms(1);
}
