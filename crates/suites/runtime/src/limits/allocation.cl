// Each work-item takes one run of words, or every few rows.
#ifdef IMAGES

#define EACH_PIXEL(image) \
    for (int y = get_global_id(0); y < get_image_height(image); y += get_global_size(0)) \
        for (int x = 0; x < get_image_width(image); x++)

kernel void count_wrong(read_only image2d_t image, global const uint4 *tile, uint rows,
                        global uint *counts) {
    uint wrong = 0;
    EACH_PIXEL(image)
        wrong += any(read_imageui(image, (int2)(x, y)) != tile[y % rows * get_image_width(image) + x]);
    counts[get_global_id(0)] = wrong;
}

kernel void stamp(write_only image2d_t image, uint key) {
    EACH_PIXEL(image) write_imageui(image, (int2)(x, y), (uint4)(x, y, key, ~(x + y)));
}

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

#endif
