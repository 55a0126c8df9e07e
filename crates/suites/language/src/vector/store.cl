// Each width is stored at a constant place, and then at one that the host chose.
#define STORE(n, slot) \
    vstore##n(*(global const VECTOR(n) *)(in + 32 * slot + 16), 3, p + first + 1); \
    vstore##n(*(global const VECTOR(n) *)(in + 32 * slot), \
              (first + at[slot]) / n, p + (first + at[slot]) % n);

// Each work-item has a region of `count` values, which lies right beside those of its neighbours.
kernel void OWN(store)(global const T *vectors, global const uint *places,
                       global T *in_argument, local T *in_local, uint count) {
    size_t item = get_global_id(0);
    global const uint *at = places + 5 * item;
    global const T *in = vectors + 5 * 32 * item;
#if USES_PRIVATE
    T in_private[REGION];
#endif
    SPACE T *p = CHOOSE(SPACE T *, in_argument, in_local, in_private);
    uint first = CHOOSE(uint, item * count, get_local_id(0) * count, 0);
#if USES_LOCAL || USES_PRIVATE
    for (uint i = 0; i < count; i++)
        p[first + i] = in_argument[item * count + i];
#endif
#if USES_LOCAL
    barrier(CLK_LOCAL_MEM_FENCE);
#endif
    STORE(2, 0) STORE(3, 1) STORE(4, 2) STORE(8, 3) STORE(16, 4)
#if USES_LOCAL
    barrier(CLK_LOCAL_MEM_FENCE);
#endif
#if USES_LOCAL || USES_PRIVATE
    for (uint i = 0; i < count; i++)
        in_argument[item * count + i] = p[first + i];
#endif
}

#undef STORE
