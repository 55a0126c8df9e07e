// The last work-item loads the last three elements of `in`.
#define LOAD3(name, type, load) \
    kernel void name(global const type *in, global uint *out) { \
        uint3 lanes = convert_uint3(load(get_global_id(0), in)); \
        out[get_global_id(0)] = lanes.x + lanes.y + lanes.z; \
    }
LOAD3(vload3_uchar, uchar, vload3)
LOAD3(vload3_ushort, ushort, vload3)
LOAD3(vload3_uint, uint, vload3)
LOAD3(vload3_float, float, vload3)
LOAD3(vload_half3_half, half, vload_half3)

// A compiler that runs work-items in lanes must not load for those that the branch leaves out.
kernel void guarded(global const uint *in, global uint *out) {
    size_t place = get_global_id(0) + 3;
    out[get_global_id(0)] = place < get_global_size(0) ? in[place] : 0;
}
