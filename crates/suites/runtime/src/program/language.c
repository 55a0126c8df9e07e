
static inline int lists_version(const void *list, size_t count, cl_uint major, cl_uint minor) {
    for (const cl_name_version *entry = list; count > 0; count--, entry++)
        if (CL_VERSION_MAJOR(entry->version) == major && CL_VERSION_MINOR(entry->version) == minor) return 1;
    return 0;
}
