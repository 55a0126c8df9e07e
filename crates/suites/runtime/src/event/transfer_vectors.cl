// The widest vectors come first, so that all are aligned.
kernel void OWN(transfer)(global const SCALAR *src, global SCALAR *dst) {
    size_t i = get_global_id(0), n = get_global_size(0);
    ((global VECTOR(16) *)dst)[i] = ((global const VECTOR(16) *)src)[i];
    ((global VECTOR(8) *)dst)[2 * n + i] = ((global const VECTOR(8) *)src)[2 * n + i];
    ((global VECTOR(4) *)dst)[6 * n + i] = ((global const VECTOR(4) *)src)[6 * n + i];
    ((global VECTOR(2) *)dst)[14 * n + i] = ((global const VECTOR(2) *)src)[14 * n + i];
    dst[30 * n + i] = src[30 * n + i];
}
