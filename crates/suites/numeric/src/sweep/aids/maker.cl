
// Turns a batch's first index, a lane and the seed into operands.
static void input(ulong *v, global const ulong *restrict tables, uint kind) {
    start(v, tables);
    switch (kind) {
        CASES
    }
}

// Each work-item makes one input. `tables` starts with the kind of each batch in a period.
kernel void make(global const ulong *restrict tables, ulong seed, ulong first, uint phase, INPUTS) {
    uint place = get_global_id(0), lane = place % BATCH;
    uint kind = tables[(phase + place / BATCH) % PERIOD];
    ulong own[3] = {first + (place - lane), lane, seed};
    // A scalar beside vectors is that of the first of their lanes.
    ulong leading[3] = {own[0], lane - lane % LANES, seed};
    input(own, tables, kind);
    if (HAS_SCALARS) input(leading, tables, kind);
    STORES
}
