// Reads its target too, so that running twice or out of turn shows.
kernel void OWN(mix)(global const uchar *from, global uchar *to, uint from_offset, uint to_offset) {
    size_t i = get_global_id(0);
    to[to_offset + i] = (uchar)(3 * to[to_offset + i] + from[from_offset + i]);
}
