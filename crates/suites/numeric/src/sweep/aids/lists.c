
/* Whether an entry of six words has this place first, and these bits as its word number `word`. */
static inline int is_listed(const void *list, const void *counts, size_t room, uint64_t place, size_t word, uint64_t bits) {
    const uint64_t *entry = list;
    for (size_t i = 0; i < *(const uint32_t *)counts && i < room; i++, entry += 6)
        if (entry[0] == place && entry[word] == bits) return 1;
    return 0;
}
