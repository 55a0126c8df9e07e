
// Each work-item makes one input. `tables` starts with the kind of each batch in a period.
kernel void make(global const ulong *restrict tables, ulong seed, ulong first, uint phase, INPUTS) {
    uint place = get_global_id(0), lane = place % BATCH;
    ulong v[3] = {first + (place - lane), lane, seed};
    start(v, tables);
    switch ((uint)tables[(phase + place / BATCH) % PERIOD]) {
        CASES
    }
    STORES
}
