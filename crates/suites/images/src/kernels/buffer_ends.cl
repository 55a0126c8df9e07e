kernel void OWN(fetch)(read_only image1d_buffer_t image, int first, global uchar *reds)
{
    int n = get_global_id(0);
    reds[n] = read_imageui(image, first + n).x;
}

kernel void OWN(store)(write_only image1d_buffer_t image, int first, global const uchar *reds)
{
    int n = get_global_id(0);
    write_imageui(image, first + n, (uint4)(reds[n]));
}
