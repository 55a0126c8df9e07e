// Adds each byte of `one` to that of `other` upside down. Both are read with the same sampler.
kernel void OWN(add)(read_only image2d_t one, read_only image2d_t other, write_only image2d_t sum,
                     sampler_t sampler)
{
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    if (at.x >= get_image_width(sum))
        return;
    int2 flipped = (int2)(at.x, get_image_height(sum) - 1 - at.y);
    float4 both = read_imagef(one, sampler, COORDINATE(at)) + read_imagef(other, sampler, COORDINATE(flipped));
    write_imagef(sum, at, convert_float4(convert_int4_rte(both * 255.0f) & 255) / 255.0f);
}
