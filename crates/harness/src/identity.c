
static inline int is_among(void *handle, const void *list, const void *count) {
    for (cl_uint i = 0; i < *(const cl_uint *)count; i++)
        if (((void *const *)list)[i] == handle) return 1;
    return 0;
}

static inline void expect_subset(const char *what, const void *part, const void *part_count, const void *whole,
                                 const void *whole_count) {
    for (cl_uint i = 0; i < *(const cl_uint *)part_count; i++)
        expect(what, is_among(((void *const *)part)[i], whole, whole_count));
}

static inline void expect_word(const char *what, void *text, const char *word) {
    char *found = strtok(text, " ");
    while (found && strcmp(found, word)) found = strtok(NULL, " ");
    expect(what, found != NULL);
}
