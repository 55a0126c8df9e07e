
/* The answer is followed by zeros. It is empty on a device that does not know the query. */
static inline char *device_answer(cl_device_info query, size_t *size) {
    if (clGetDeviceInfo(device, query, 0, NULL, size)) *size = 0;
    char *answer = calloc(*size + sizeof(cl_bitfield), 1);
    if (*size) MUST_SUCCEED(clGetDeviceInfo(device, query, *size, answer, NULL));
    return answer;
}

static inline int device_is_set(cl_device_info query) {
    size_t size = 0;
    const char *answer = device_answer(query, &size);
    while (size > 0 && !answer[size - 1]) size--;
    return size > 0;
}

static inline int device_has_bits(cl_device_info query, cl_bitfield bits) {
    return (*(cl_bitfield *)device_answer(query, &(size_t){0}) & bits) == bits;
}

static inline int device_has_extension(const char *name) {
    const char *spaces = " \t\n\f\r";
    char *found = strtok(device_answer(CL_DEVICE_EXTENSIONS, &(size_t){0}), spaces);
    while (found && strcmp(found, name)) found = strtok(NULL, spaces);
    return found != NULL;
}
