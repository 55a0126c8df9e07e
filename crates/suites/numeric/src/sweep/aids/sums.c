
/* Whether each form's sums tell how it differs from the first: in how many words, at which places, with which bits.
   The first had one word replaced while they were summed. */
static inline int are_true_sums(const void *claimed, const void *results, size_t forms, size_t words, uint32_t planted_at, uint32_t planted) {
    const uint32_t *first = results, *form = first + words;
    for (size_t i = 1; i < forms; i++, form += words) {
        uint32_t sums[3] = {0};
        for (uint32_t place = 0; place < words; place++)
            if (form[place] != (place == planted_at ? planted : first[place])) sums[0]++, sums[1] += place, sums[2] += form[place];
        if (memcmp((const uint32_t *)claimed + 3 * i, sums, sizeof sums)) return 0;
    }
    return 1;
}
