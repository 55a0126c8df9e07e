static size_t row_bytes;

static int compare_rows(const void *one, const void *other) {
    return memcmp(one, other, row_bytes);
}

/* Clears the padding of each packet, and sorts rows of packets. */
static void sort_rows(unsigned char *rows, size_t bytes, size_t row, const void *mask, size_t packet) {
    for (size_t i = 0; i < bytes; i++) rows[i] &= ((const unsigned char *)mask)[i % packet];
    row_bytes = row;
    qsort(rows, bytes / row, row, compare_rows);
}
