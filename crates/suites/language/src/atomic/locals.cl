#if IS_FLAG
#define STORE(p, v) \
    if (v) atomic_flag_test_and_set_explicit(p, memory_order_relaxed, memory_scope_work_group); \
    else atomic_flag_clear_explicit(p, memory_order_relaxed, memory_scope_work_group)
#define LOAD(p) atomic_flag_test_and_set_explicit(p, memory_order_relaxed, memory_scope_work_group)
#else
#define STORE(p, v) atomic_store_explicit(p, v, memory_order_relaxed, memory_scope_work_group)
#define LOAD(p) atomic_load_explicit(p, memory_order_relaxed, memory_scope_work_group)
#endif

// The first item fills both arrays, and then each item loads its own element of each.
kernel void OWN(pass_on)(global const T *given, global T *found, volatile local A *argument) {
    volatile local A declared[MOST_ITEMS];
    size_t me = get_local_id(0), group = get_local_size(0);
    for (size_t i = 0; me == 0 && i < group; i++) {
        STORE(declared + i, given[i]);
        STORE(argument + i, given[group + i]);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    found[me] = LOAD(declared + me);
    found[group + me] = LOAD(argument + me);
}

#undef LOAD
#undef STORE
