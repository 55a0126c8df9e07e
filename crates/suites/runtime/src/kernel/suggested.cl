#if __OPENCL_C_VERSION__ < 200
#define get_enqueued_local_size get_local_size
#endif

void report(global uint *out) {
    for (uint d = 0; d < 3; d++)
        if (get_global_id(d) != get_global_offset(d)) return;
    for (uint d = 0; d < 3; d++) out[d] = get_enqueued_local_size(d);
}

kernel void plain(global uint *out) { report(out); }

kernel void given(global uint *out, local uchar *bytes) { report(out); }

kernel void declared(global uint *out) {
    volatile local uchar bytes[DECLARED_BYTES];
    if (get_local_id(0) + get_local_id(1) + get_local_id(2) == 0) bytes[get_group_id(0) % DECLARED_BYTES] = 1;
    report(out);
}
