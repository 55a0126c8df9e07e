
/* Whether four words are the digest of a piece of results, in which one word was replaced meanwhile. */
static inline int is_true_digest(const void *claimed, const void *results, size_t len, size_t planted_at, uint32_t planted,
                                 uint32_t columns, uint32_t steps, const uint32_t *factors) {
    uint32_t sums[4] = {0}, state[4];
    for (uint32_t column = 0; column < columns; column++) {
        for (int k = 0; k < 4; k++) state[k] = factors[k] + column;
        for (size_t step = 0, place = column; step < steps; step++) {
            for (int k = 0; k < 4; k++, place += columns)
                state[k] ^= place == planted_at ? planted : place < len ? ((const uint32_t *)results)[place] : 0;
            for (int k = 0; k < 8; k++)
                state[k % 4] = (state[k % 4] ^ state[k % 4] >> 15) * factors[k % 4] + state[(k + 3) % 4];
        }
        for (int k = 0; k < 4; k++) sums[k] ^= state[k];
    }
    return !memcmp(claimed, sums, sizeof sums);
}
