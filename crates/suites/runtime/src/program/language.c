
static inline int lists_version(cl_uint major, cl_uint minor) {
    static cl_name_version entries[256];
    size_t size = 0;
    MUST_SUCCEED(clGetDeviceInfo(device, CL_DEVICE_OPENCL_C_ALL_VERSIONS, sizeof entries, entries, &size));
    for (size_t i = 0; i < size / sizeof *entries; i++)
        if (CL_VERSION_MAJOR(entries[i].version) == major && CL_VERSION_MINOR(entries[i].version) == minor) return 1;
    return 0;
}
