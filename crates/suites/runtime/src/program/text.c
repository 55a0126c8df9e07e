
static inline int has_item(const char *list, const char *item) {
    for (size_t length = strlen(item);; list++) {
        if (!strncmp(list, item, length) && (list[length] == ';' || !list[length])) return 1;
        if (!(list = strchr(list, ';'))) return 0;
    }
}
