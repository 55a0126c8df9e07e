
// The host has the filter run only if these come out as its own do.
kernel void check(global const ulong *restrict tables, global ulong *words) {
    global ulong *own = words + STEPS * get_global_id(0);
    ulong v[STEPS] = {own[0], own[1], own[2]};
    arithmetic(v, tables);
    for (int k = 0; k < STEPS; k++) own[k] = v[k];
}

// Lists each result that it does not accept, and each that may be the worst of its range of inputs.
// `counts` has three counters, then the worst share of each range, and then those before this block.
kernel void filter(global const ulong *restrict tables, global uint *counts, global ulong *list, uint room,
                   uint len, uint block_len, uint stride, uint forms, ARRAYS) {
    uint undefined = 0, last_range = RANGES, last_worst = 0;
    for (uint place = get_global_id(0); place < stride; place += get_global_size(0)) {
        if (place >= block_len)
            for (uint at = place; at < forms * stride; at += stride)
                if (R(at) != POISON || S(at) != SECOND_POISON) atomic_inc(counts + SPOILED);
        if (place >= len) continue;

        ulong x = X(place), y = Y(place), first_r = R(place), first_s = S(place), alike = 0;
        // The first form comes last, and stands for all that gave the same.
        for (uint form = forms; form-- > 0;) {
            ulong r = R(form * stride + place), s = S(form * stride + place);
            alike += r == first_r && s == first_s;
            if (form > 0 && r == first_r && s == first_s) continue;

            ulong v[4] = {x, y, r, s};
            share(v, tables);
            undefined += form == 0 && v[1] == 0;
            if (v[0] <= NEGLIGIBLE) continue;
            if (v[0] <= ACCEPTED) {
                uint range = x >> RANGE_SHIFT, key = v[0] >> 38;
                if (key <= counts[KNOWN + range] || (range == last_range && key <= last_worst)) continue;
                last_range = range;
                last_worst = atomic_max(counts + WORST + range, key);
                if (key <= last_worst) continue;
                last_worst = key;
            }
            uint entry = atomic_inc(counts + LISTED);
            if (entry >= room) continue;
            global ulong *own = list + 6 * entry;
            own[0] = place | (ulong)(v[0] <= ACCEPTED) << 32;
            own[1] = form == 0 ? alike : 1, own[2] = x, own[3] = y, own[4] = r, own[5] = s;
        }
    }
    if (undefined > 0) atomic_add(counts + UNDEFINED, undefined);
}
