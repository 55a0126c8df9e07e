// Each item draws a ticket. One that gives up, or draws another's, leaves a gap in `taken`.
kernel void OWN(retry)(uint is_local, uint most_tries, volatile global T *in_global,
        volatile local T *in_local, global uint *taken) {
    if (get_local_id(0) == 0) *in_local = 0;
    barrier(CLK_LOCAL_MEM_FENCE);

    T seen, old;
    uint tries = 0;
#define DRAW(p) do { seen = *p; old = CMPXCHG(p, seen, seen + 1); } \
        while (old != seen && ++tries < most_tries)
    if (is_local) DRAW(in_local);
    else DRAW(in_global);
#undef DRAW
    if (old == seen && old >= 0 && old < (T)get_local_size(0)) taken[old] = 1;
}
