/* The rounds in which sample `first + 1` does not lie between its neighbours, even with a wrap. */
static size_t rounds_out_of_order(const void *samples, size_t rounds, size_t first) {
    size_t count = 0;
    for (size_t round = 0; round < rounds; round++) {
        const cl_ulong *at = (const cl_ulong *)samples + 7 * round + first;
        count += at[1] - at[0] > at[2] - at[0];
    }
    return count;
}

/* Whether sample `at` mostly rises from each of a work-item's `turns` rounds to the next. */
static int advances(const void *samples, size_t rounds, size_t turns, size_t at) {
    size_t rises = 0, falls = 0;
    for (size_t round = 0; round < rounds; round++) {
        const cl_ulong *now = (const cl_ulong *)samples + 7 * round + at;
        if (round % turns == 0) continue;
        rises += now[0] > now[-7];
        falls += now[0] < now[-7];
    }
    return 3 * rises > falls;
}
