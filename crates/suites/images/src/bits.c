
/* The `count` bits from bit `first` on, in little-endian memory. */
static inline uint32_t bits_at(const unsigned char *bytes, size_t first, unsigned count) {
    uint32_t value = 0;
    for (unsigned bit = 0; bit < count; bit++)
        value |= (uint32_t)(bytes[(first + bit) / 8] >> (first + bit) % 8 & 1) << bit;
    return value;
}
