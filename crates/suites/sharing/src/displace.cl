// The launch is rounded up to whole groups, and `size` says how much of it counts.
int4 position(int slice) {
    return (int4)(get_global_id(0), get_global_id(1), get_global_id(2) + slice, 0);
}

// Each channel comes from a pixel of its own, so that a swap of channels shows. `displace.rs` has
// the same rule.
int4 source_of(int4 at, int4 size, int lane) {
    return (at + (int4)(lane + 1, lane, lane + 2, 0)) % size;
}

kernel void displace_bytes(global const uchar *src, global uchar *dst, int4 size) {
    int4 at = position(0);
    if (at.x < size.x) dst[at.x] = src[source_of(at, size, 0).x];
}

#ifdef __IMAGE_SUPPORT__
constant sampler_t nearest = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_NONE | CLK_FILTER_NEAREST;

#define IN_2d(at) (at).xy
#define IN_3d(at) (at)
#define DEPTH_2d(image) 1
#define DEPTH_3d(image) get_image_depth(image)

// `given` is the same sampler, made by the host. A pixel is read by its integer coordinates, at its
// centre and at its corner, and where those disagree `mark` is written.
#define DISPLACE(name, S, D, T, read, write, mark, result)                                       \
    kernel void name##_##S##_##D(read_only image##S##_t src, write_only image##D##_t dst,        \
                                 int4 size, int slice, sampler_t given, float4 addend,           \
                                 float bias, global int *sizes) {                                \
        int4 at = position(slice), first = source_of(at, size, 0);                               \
        if (any(at >= size)) return;                                                             \
        T pixel = read(src, nearest, IN_##S(first));                                             \
        T centre = read(src, nearest, IN_##S(convert_float4(first) + 0.5f));                     \
        T corner = read(src, given, IN_##S(convert_float4(first)));                              \
        T moved = (T)(pixel.x, read(src, given, IN_##S(source_of(at, size, 1))).y,               \
                      read(src, nearest, IN_##S(source_of(at, size, 2))).z,                      \
                      read(src, nearest, IN_##S(source_of(at, size, 3))).w);                     \
        write(dst, IN_##D(at), all(pixel == centre) && all(pixel == corner) ? result : (T)(mark)); \
        if (all(at == 0)) {                                                                      \
            sizes[0] = get_image_width(src), sizes[1] = get_image_height(src);                   \
            sizes[2] = DEPTH_##S(src);                                                           \
            sizes[3] = get_image_width(dst), sizes[4] = get_image_height(dst);                   \
        }                                                                                        \
    }

#define EACH_TYPE(S, D)                                                                          \
    DISPLACE(displace_floats, S, D, float4, read_imagef, write_imagef, 0.5f,                     \
             moved + addend + copysign((float4)(bias), moved))                                   \
    DISPLACE(displace_signed, S, D, int4, read_imagei, write_imagei, 0, moved)                   \
    DISPLACE(displace_unsigned, S, D, uint4, read_imageui, write_imageui, 0, moved)

EACH_TYPE(2d, 2d)
EACH_TYPE(3d, 2d)
#ifdef cl_khr_3d_image_writes
#pragma OPENCL EXTENSION cl_khr_3d_image_writes : enable
EACH_TYPE(3d, 3d)
#endif
#endif
