
/* Waits a while for the kernel to begin, and then pushes values as it does. */
static void push_on_host(void *memory, unsigned first_node, unsigned stacks, unsigned from, unsigned to) {
    atomic_uint *words = memory;
    for (unsigned waited = 0; words[0] == 0 && waited < 2000; waited++) pause_ms(1);
    for (unsigned value = from; value < to; value++) {
        unsigned node = first_node + 3 * words[0]++, below = words[1 + value % stacks];
        words[node + 1] = value;
        do {
            words[node] = below;
            words[node + 2] = below ? words[below + 1] : 0;
        } while (!atomic_compare_exchange_strong(&words[1 + value % stacks], &below, node));
    }
}
