
static inline int has_capability(cl_uint number) {
    cl_uint numbers[1024];
    size_t size = 0;
    MUST_SUCCEED(clGetDeviceInfo(device, 0x12BB /* CL_DEVICE_SPIRV_CAPABILITIES_KHR */, sizeof numbers, numbers, &size));
    for (size_t i = 0; i < size / sizeof *numbers; i++)
        if (numbers[i] == number) return 1;
    return 0;
}

/* A version, an extended instruction set (query 0x12B9) or an extension (0x12BA). */
static inline int has_spirv(const char *name) {
    const char *names[1024];
    char versions[1024] = "";
    size_t size = 0;
    cl_device_info query = strncmp(name, "SPV_", 4) ? 0x12B9 : 0x12BA;
    MUST_SUCCEED(clGetDeviceInfo(device, query, sizeof names, names, &size));
    for (size_t i = 0; i < size / sizeof *names; i++)
        if (!strcmp(names[i], name)) return 1;
    clGetDeviceInfo(device, CL_DEVICE_IL_VERSION, sizeof versions, versions, NULL);
    return strstr(versions, name) != NULL;
}
