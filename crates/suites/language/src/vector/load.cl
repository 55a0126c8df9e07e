// Each width is loaded from a place that the host chose, and from a constant one.
#define LOAD(n, slot) \
    *(global VECTOR(n) *)(out + 32 * slot) = vload##n(at[slot] / n, p + at[slot] % n); \
    *(global VECTOR(n) *)(out + 32 * slot + 16) = vload##n(3, p + 1);

kernel void OWN(load)(ARGUMENT_SPACE const T *in_argument, global const uint *places,
                      global T *results, local T *in_local, uint count) {
    size_t item = get_global_id(0);
    global const uint *at = places + 5 * item;
    global T *out = results + 5 * 32 * item;
#if USES_LOCAL
    for (uint i = get_local_id(0); i < count; i += get_local_size(0))
        in_local[i] = in_argument[i];
    barrier(CLK_LOCAL_MEM_FENCE);
#endif
#if USES_PRIVATE
    T in_private[REGION];
    for (uint i = 0; i < count; i++)
        in_private[i] = in_argument[i];
#endif
    SPACE const T *p = CHOOSE(SPACE const T *, in_argument, in_local, in_private);
    LOAD(2, 0) LOAD(3, 1) LOAD(4, 2) LOAD(8, 3) LOAD(16, 4)
}

#undef LOAD
