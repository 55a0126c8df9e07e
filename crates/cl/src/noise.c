
/* Seeded bytes (SplitMix64). In each 32-bit word, only the bits of `keep` vary, and those of `set` are on. */
static void noise(unsigned char *to, size_t size, uint64_t seed, uint32_t keep, uint32_t set) {
    for (size_t done = 0; done < size; done += 4) {
        uint64_t mixed = seed += 0x9E3779B97F4A7C15u;
        mixed = (mixed ^ mixed >> 30) * 0xBF58476D1CE4E5B9u;
        mixed = (mixed ^ mixed >> 27) * 0x94D049BB133111EBu;
        uint32_t word = ((uint32_t)(mixed >> 32) & keep) | set;
        memcpy(to + done, &word, size - done < 4 ? size - done : 4);
    }
}
