
/* Whether the list has such a format. A zero stands for any value. */
static inline int lists(const void *formats, const void *count, cl_uint order, cl_uint type) {
    const cl_image_format *format = formats;
    for (cl_uint left = *(const cl_uint *)count; left > 0; left--, format++)
        if ((!order || format->image_channel_order == order) && (!type || format->image_channel_data_type == type))
            return 1;
    return 0;
}
