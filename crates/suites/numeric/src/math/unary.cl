// One kernel a width, from memory to memory. Widths are never compared here, where the compiler
// could merge the calls.
#define WIDTH(name, type)                                              \
    kernel void OWN(name)(global const type *in, global type *out) {   \
        size_t i = get_global_id(0);                                   \
        out[i] = FUNCTION(in[i]);                                      \
    }

WIDTH(width1, float)
WIDTH(width2, float2)
WIDTH(width4, float4)
WIDTH(width8, float8)
WIDTH(width16, float16)

#undef WIDTH

// Packed, so that every width has its results in the same places.
kernel void OWN(width3)(global const float *in, global float *out) {
    size_t i = get_global_id(0);
    vstore3(FUNCTION(vload3(i, in)), i, out);
}
