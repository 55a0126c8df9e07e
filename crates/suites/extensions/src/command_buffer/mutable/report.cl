// Each work-item has four words of its own, at its global ID in a grid of 16 x 8 x 4.
kernel void report(global uint *out, global const uint *src, uint value) {
    size_t cell = (get_global_id(2) * 8 + get_global_id(1)) * 16 + get_global_id(0);
    uint sizes = get_work_dim();
    for (uint d = 0; d < 3; d++) sizes = sizes << 8 | get_global_size(d) << 3 | get_local_size(d);
    out[4 * cell] = sizes;
    out[4 * cell + 1] = get_global_offset(0) << 16 | get_global_offset(1) << 8 | get_global_offset(2);
    out[4 * cell + 2] = value;
    out[4 * cell + 3] = src ? src[cell] : 0;
}
