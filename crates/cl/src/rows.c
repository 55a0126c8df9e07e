
/* Copies `depth` slices of `height` rows of `bytes` bytes. Each side has its own two pitches. */
static inline void copy_rows(void *to, size_t to_row, size_t to_slice, const void *from, size_t from_row,
                             size_t from_slice, size_t bytes, size_t height, size_t depth) {
    for (size_t z = 0; z < depth; z++)
        for (size_t y = 0; y < height; y++)
            memcpy((char *)to + z * to_slice + y * to_row, (const char *)from + z * from_slice + y * from_row, bytes);
}
