// The kernel puts back what it found, since its program may be used again.
#if IS_FLAG
global atomic_flag OWN(flag) = ATOMIC_FLAG_INIT;
global atomic_flag OWN(flags)[2] = {ATOMIC_FLAG_INIT, ATOMIC_FLAG_INIT};

static void OWN(look)(global atomic_flag *flag, global T *found) {
    found[0] = atomic_flag_test_and_set_explicit(flag, memory_order_relaxed, memory_scope_work_group);
    found[1] = atomic_flag_test_and_set_explicit(flag, memory_order_relaxed, memory_scope_work_group);
    atomic_flag_clear_explicit(flag, memory_order_relaxed, memory_scope_work_group);
}

kernel void OWN(first_values)(global T *found) {
    OWN(look)(&OWN(flag), found);
    OWN(look)(&OWN(flags)[1], found + 2);
}
#else
global A OWN(given) = ATOMIC_VAR_INIT(42);
global A OWN(not_given);
global A OWN(array)[3] = {ATOMIC_VAR_INIT(7), ATOMIC_VAR_INIT(LARGE)};
static global A OWN(internal) = ATOMIC_VAR_INIT(99);
global struct { char before; A member; } OWN(record) = {1, ATOMIC_VAR_INIT(5)};
volatile global A OWN(wide)[2] = {ATOMIC_VAR_INIT(-2), ATOMIC_VAR_INIT((T)LARGE * (sizeof(T) == 8 ? 0x10000001 : 1))};

static void OWN(look)(volatile global A *object, global T *found) {
    *found = atomic_exchange_explicit(object, (T)1, memory_order_relaxed, memory_scope_work_group);
    atomic_store_explicit(object, *found, memory_order_relaxed, memory_scope_work_group);
}

kernel void OWN(first_values)(global T *found) {
    OWN(look)(&OWN(given), found);
    OWN(look)(&OWN(not_given), found + 1);
    for (int i = 0; i < 3; i++) OWN(look)(OWN(array) + i, found + 2 + i);
    OWN(look)(&OWN(internal), found + 5);
    OWN(look)(&OWN(record).member, found + 6);
    for (int i = 0; i < 2; i++) OWN(look)(OWN(wide) + i, found + 7 + i);
}
#endif
