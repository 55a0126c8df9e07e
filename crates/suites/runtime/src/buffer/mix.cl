kernel void mix_in(global uchar *data, global const uchar *other, uint key) {
    size_t i = get_global_id(0);
    data[i] = data[i] * 3 + (other[i] ^ key);
}
