// Each channel comes from a pixel of its own, so that a swap of channels shows. `displace.rs` has
// the same rule.
int2 source_of(int lane) {
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    int2 size = (int2)(get_global_size(0), get_global_size(1));
    return (at + (int2)(lane + 1, lane)) % size;
}

kernel void displace_bytes(global const uchar *src, global uchar *dst) {
    dst[get_global_id(0)] = src[source_of(0).x];
}

#ifdef __IMAGE_SUPPORT__
constant sampler_t nearest = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_NONE | CLK_FILTER_NEAREST;

// Where integer and float coordinates disagree about a pixel, `mark` is written.
#define DISPLACE(name, T, read, write, mark)                                                     \
    kernel void name(read_only image2d_t src, write_only image2d_t dst, T addend,                \
                     global int *sizes) {                                                        \
        int2 at = (int2)(get_global_id(0), get_global_id(1));                                    \
        T first = read(src, nearest, source_of(0));                                              \
        T again = read(src, nearest, convert_float2(source_of(0)) + 0.5f);                       \
        T moved = (T)(first.x, read(src, nearest, source_of(1)).y,                               \
                      read(src, nearest, source_of(2)).z, read(src, nearest, source_of(3)).w);   \
        write(dst, at, all(first == again) ? moved + addend : (T)(mark));                        \
        if (at.x == 0 && at.y == 0) {                                                            \
            sizes[0] = get_image_width(src), sizes[1] = get_image_height(src);                   \
            sizes[2] = get_image_width(dst), sizes[3] = get_image_height(dst);                   \
        }                                                                                        \
    }

DISPLACE(displace_floats, float4, read_imagef, write_imagef, 0.5f)
DISPLACE(displace_signed, int4, read_imagei, write_imagei, 0)
DISPLACE(displace_unsigned, uint4, read_imageui, write_imageui, 0)
#endif
