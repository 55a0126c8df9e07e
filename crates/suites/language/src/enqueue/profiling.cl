// Times differ from run to run, so a second child judges them.
void OWN(judge)(global ulong *times, global uint *verdicts) {
    const ulong HOUR = 3600000000000ul;
    verdicts[0] = times[0] < HOUR;
    verdicts[1] = times[1] < HOUR;
    verdicts[2] = times[0] <= times[1];
    verdicts[3] = times[2] == ULONG_MAX;
    verdicts[4] = times[0] > 0;
}

void OWN(toil)(global uint *cell) {
    for (uint i = 0; i < 1000; i++) atomic_inc(cell);
}

kernel void OWN(run)(global int *tally, global ulong *all_times, global uint *all_verdicts) {
    global ulong *times = all_times + 4 * get_global_id(0);
    global uint *verdicts = all_verdicts + 5 * get_global_id(0), *cell = (global uint *)&times[3];
    bool has_child = get_global_id(0) % 2;
    clk_event_t user = create_user_event(), timed;
    if (!NOTE(tally, is_valid_event(user) ? CLK_SUCCESS : CLK_ENQUEUE_FAILURE)) return;
    void (^work)(void) = ^{
        OWN(toil)(cell);
        if (has_child) NOTE(tally, enqueue_kernel(QUEUE, AFTERWARDS, ONE, ^{ OWN(toil)(cell); }));
    };
    if (NOTE(tally, enqueue_kernel(QUEUE, AT_ONCE, ONE, 1, &user, &timed, work))) {
#if IS_LATE
        void (^judge)(void) = ^{
            capture_event_profiling_info(timed, CLK_PROFILING_COMMAND_EXEC_TIME, times);
            OWN(judge)(times, verdicts);
            release_event(timed);
        };
#else
        capture_event_profiling_info(timed, CLK_PROFILING_COMMAND_EXEC_TIME, times);
        void (^judge)(void) = ^{ OWN(judge)(times, verdicts); };
#endif
        if (!NOTE(tally, enqueue_kernel(QUEUE, AT_ONCE, ONE, 1, &timed, NULL, judge)) || !IS_LATE)
            release_event(timed);
    }
    set_user_event_status(user, CL_COMPLETE);
    release_event(user);
}
