#define IS_RGBA8(image) \
    (get_image_channel_order(image) == CLK_RGBA && get_image_channel_data_type(image) == CLK_UNORM_INT8)

static int2 pixel_of_block(int2 byte_coord, int row) {
    return (int2)(byte_coord.x / 4 + (int)get_sub_group_local_id(), byte_coord.y + row);
}

static uint read_block_row(read_only image2d_t image, int2 byte_coord, int row) {
    int2 inside = clamp(pixel_of_block(byte_coord, row), (int2)0, get_image_dim(image) - 1);
    return as_uint(convert_uchar4_rte(255 * read_imagef(image, inside)));
}

static void write_block_row(write_only image2d_t image, int2 byte_coord, int row, uint data) {
    int2 at = pixel_of_block(byte_coord, row), inside = clamp(at, (int2)0, get_image_dim(image) - 1);
    if (IS_WRITTEN) write_imagef(image, inside, convert_float4(as_uchar4(data)) / 255);
}
