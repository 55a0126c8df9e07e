// The slices of a 3D image go one below the other.
kernel void OWN(transfer)(read_only IMAGE src, write_only image2d_t dst, sampler_t sampler) {
    int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
    WRITE(dst, (int2)(x, y + z * (int)get_global_size(1)), READ(src, sampler, AT));
}
