// Gives the four lanes of every pixel, sample after sample, and what the image says of itself.
// `size` holds the width, height, depth and number of samples.
kernel void read_values(read_only IMAGE image, int4 size, global uint4 *values, global int *answers) {
    int pixels = size.x * size.y * size.z;
    for (int index = get_global_id(0); index < pixels * size.w; index += get_global_size(0)) {
        int pixel = index % pixels, sample = index / pixels;
        int4 at = (int4)(pixel % size.x, pixel / size.x % size.y, pixel / size.x / size.y, 0);
        values[index] = as_uint4((VECTOR)(READ));
    }
    if (get_global_id(0) == 0) {
        int order = get_image_channel_order(image), data_type = get_image_channel_data_type(image);
        answers[0] = get_image_width(image);
        answers[1] = SECOND_SIZE;
        answers[2] = THIRD_SIZE;
        answers[3] = SAMPLES;
        answers[4] = HOST_ORDER;
        answers[5] = HOST_DATA_TYPE;
        vstore2(DIMENSIONS, 3, answers);
    }
}
