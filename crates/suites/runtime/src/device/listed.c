
static inline int is_listed(cl_device_info query, const char *name) {
    static cl_name_version entries[1024];
    size_t size = 0;
    MUST_SUCCEED(clGetDeviceInfo(device, query, sizeof entries, entries, &size));
    for (size_t i = 0; i < size / sizeof *entries; i++)
        if (!strcmp(entries[i].name, name)) return 1;
    return 0;
}

/* An order of zero stands for any. */
static inline int has_format(cl_context context, cl_mem_flags flags, cl_mem_object_type type, cl_channel_order order) {
    static cl_image_format formats[1024];
    cl_uint count = 0;
    MUST_SUCCEED(clGetSupportedImageFormats(context, flags, type, 1024, formats, &count));
    for (cl_uint i = 0; i < count && i < 1024; i++)
        if (!order || formats[i].image_channel_order == order) return 1;
    return 0;
}
