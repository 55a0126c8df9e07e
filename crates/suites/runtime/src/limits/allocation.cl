// Each work-item takes one run of words, or every few rows.
#ifdef IMAGES

#define EACH_PIXEL(image) \
    for (int y = get_global_id(0); y < get_image_height(image); y += get_global_size(0)) \
        for (int x = 0; x < get_image_width(image); x++)

constant sampler_t nearest = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;
#define PIXEL(image, x, y) \
    (y % 2 ? read_imageui(image, nearest, (int2)(x, y)) : read_imageui(image, (int2)(x, y)))

kernel void count_wrong(read_only image2d_t image, global const uint4 *tile, uint rows,
                        global uint *counts) {
    uint wrong = 0;
    EACH_PIXEL(image)
        wrong += any(PIXEL(image, x, y) != tile[y % rows * get_image_width(image) + x]);
    counts[get_global_id(0)] = wrong;
}

#define LAST(image) read_imageui(image, get_image_dim(image) - 1).w

kernel void last_of_three(read_only image2d_t a, read_only image2d_t b, read_only image2d_t c,
                          global uint *out) {
    if (get_global_id(0) == 0) vstore3((uint3)(LAST(a), LAST(b), LAST(c)), 0, out);
}

#define STAMP(image, key) \
    EACH_PIXEL(image) write_imageui(image, (int2)(x, y), (uint4)(x, y, key, ~(x + y)))

kernel void stamp(write_only image2d_t image, uint key) {
    STAMP(image, key);
}

// An embedded device may allow a kernel only one image to write.
#ifndef __EMBEDDED_PROFILE__
kernel void stamp_three(write_only image2d_t a, write_only image2d_t b, write_only image2d_t c,
                        uint key) {
    STAMP(a, key);
    STAMP(b, key + 1);
    STAMP(c, key + 2);
}
#endif

#else

#define EACH_WORD for (size_t i = get_global_id(0) * run, end = i + run; i < end; i++)
#define STAMP(i) (((uint)i * 2654435761u + (uint)(i >> 16)) ^ key)

kernel void stamp(global uint *data, uint run, uint key) {
    EACH_WORD data[i] += STAMP(i);
}

kernel void count_wrong(global const uint *data, uint run, uint key, global const uint *tile,
                        uint words, global uint *counts) {
    uint wrong = 0;
    EACH_WORD wrong += data[i] != tile[i % words] + STAMP(i);
    counts[get_global_id(0)] = wrong;
}

#define LAST(data, run) data[run * get_global_size(0) - 1]

kernel void last_of_three(global const uint *a, uint run_a, global const uint *b, uint run_b,
                          global const uint *c, uint run_c, global uint *out) {
    if (get_global_id(0) == 0)
        vstore3((uint3)(LAST(a, run_a), LAST(b, run_b), LAST(c, run_c)), 0, out);
}

#endif
