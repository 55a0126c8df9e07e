// Each kernel puts back what it found, since its program may be used again.
#if IS_FLAG
global atomic_flag OWN(flag) = ATOMIC_FLAG_INIT;
global atomic_flag OWN(flags)[2] = {ATOMIC_FLAG_INIT, ATOMIC_FLAG_INIT};

kernel void OWN(first_values)(global T *found) {
    global atomic_flag *all[] = {&OWN(flag), &OWN(flags)[1]};
    for (int i = 0; i < 2; i++) {
        found[2 * i] = atomic_flag_test_and_set_explicit(all[i], memory_order_relaxed, memory_scope_work_group);
        found[2 * i + 1] = atomic_flag_test_and_set_explicit(all[i], memory_order_relaxed, memory_scope_work_group);
        atomic_flag_clear_explicit(all[i], memory_order_relaxed, memory_scope_work_group);
    }
}
#else
global A OWN(given) = ATOMIC_VAR_INIT(42);
global A OWN(not_given);
global A OWN(array)[3] = {ATOMIC_VAR_INIT(7), ATOMIC_VAR_INIT(0x12345600)};
static global A OWN(internal) = ATOMIC_VAR_INIT(99);
global struct { char before; A member; } OWN(record) = {1, ATOMIC_VAR_INIT(5)};

kernel void OWN(first_values)(global T *found) {
    global A *all[] = {&OWN(given), &OWN(not_given), OWN(array), OWN(array) + 1, OWN(array) + 2,
        &OWN(internal), &OWN(record).member};
    for (int i = 0; i < 7; i++) {
        found[i] = atomic_exchange_explicit(all[i], (T)1, memory_order_relaxed, memory_scope_work_group);
        atomic_store_explicit(all[i], found[i], memory_order_relaxed, memory_scope_work_group);
    }
}
#endif
