kernel void measure(global uint *out, read_only image2d_t image) {
    out[0] = get_image_width(image);
    out[1] = get_image_height(image);
}

/* Reads beyond the right edge, where the sampler decides what is found. */
kernel void sample(global uint *out, read_only image2d_t image, sampler_t sampler) {
    *out = read_imageui(image, sampler, (int2)(get_image_width(image) + 1, 0)).x;
}

kernel void paint(write_only image2d_t image, uint value) { write_imageui(image, (int2)(0, 0), (uint4)(value)); }

kernel void take_kinds(image1d_t a, image1d_buffer_t b, image1d_array_t c, image2d_array_t d, image3d_t e) {}

kernel void take_constant(constant uint *table) {}
