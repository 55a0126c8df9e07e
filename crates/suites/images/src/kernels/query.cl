// What the type has no function for is left zero.
kernel void query(ACCESS IMAGE image, global int *answers)
{
    int4 sides = (int4)(get_image_width(image), 0, 0, 0), dim = 0;
    int layers = 0, levels = 0;
#if DIMENSIONS == 2
    sides.y = get_image_height(image);
    dim.xy = get_image_dim(image);
#elif DIMENSIONS == 3
    sides.yz = (int2)(get_image_height(image), get_image_depth(image));
    dim = get_image_dim(image);
#endif
#if LAYERS
    layers = get_image_array_size(image);
#endif
#if LEVELS
    levels = get_image_num_mip_levels(image);
#endif
    vstore3(sides.xyz, 0, answers);
    vstore4(dim, 0, answers + 3);
    answers[7] = layers;
    answers[8] = levels;
    answers[9] = host_order(get_image_channel_order(image));
    answers[10] = host_data_type(get_image_channel_data_type(image));
}
