// Reads dst too, so that running twice or out of turn shows.
kernel void OWN(mix)(global const uchar *src, global uchar *dst, uint src_offset, uint dst_offset) {
    size_t i = get_global_id(0);
    dst[dst_offset + i] = (uchar)(3 * dst[dst_offset + i] + src[src_offset + i]);
}
