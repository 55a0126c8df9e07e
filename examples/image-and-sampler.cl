/*!
[config]
need_image_support: true
kernel_name: shift

[test]
name: wraps round
global_size: 2 0 0
arg_in:  0 image uchar4 255 0 0 255  0 255 0 0 \
           image_type 2d image_width 2 image_height 1 \
           image_channel_order RGBA image_channel_data_type UNORM_INT8
arg_in:  1 sampler normalized_coords true addressing_mode repeat filter_mode nearest
arg_out: 2 image float4 0 1 0 0  1 0 0 1 \
           image_type 2d image_width 2 image_height 1 \
           image_channel_order RGBA image_channel_data_type FLOAT
!*/

kernel void shift(read_only image2d_t from, sampler_t sampler, write_only image2d_t to) {
    int x = get_global_id(0);
    write_imagef(to, (int2)(x, 0), read_imagef(from, sampler, (float2)(0.75f + 0.5f * x, 0.5f)));
}
