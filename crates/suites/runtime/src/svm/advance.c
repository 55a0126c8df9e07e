
/* Waits a while for the kernel to begin, and then adds as it does. */
static void advance_on_host(void *memory, unsigned count) {
    atomic_uintptr_t *word = memory;
    for (unsigned waited = 0; *word == 0 && waited < 2000; waited++) pause_ms(1);
    while (count-- > 0) *word += (uintptr_t)-1 / 7;
}
