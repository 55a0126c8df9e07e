#define NEAREST (CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST)

constant sampler_t OWN(outer) = NEAREST;

// Each work-item reads its own pixel and two neighbours, and writes a colour that it is given. The
// slices of a 3D image go one below the other.
kernel void OWN(transfer)(read_only IMAGE src, write_only image2d_t dst, sampler_t sampler,
                          global COLOUR *seen, global const COLOUR *colours) {
    const sampler_t inner = NEAREST;
    int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
    int row = z * get_image_height(src) + y, i = row * get_image_width(src) + x;
    seen[3 * i] = READ(src, sampler, AT(x, y));
    seen[3 * i + 1] = READ(src, OWN(outer), AT(x - 1, y + 1));
    seen[3 * i + 2] = READ(src, inner, AT(x + 1, y - 1));
    WRITE(dst, (int2)(x, row), colours[row * get_image_width(dst) + x]);
}

#undef NEAREST
