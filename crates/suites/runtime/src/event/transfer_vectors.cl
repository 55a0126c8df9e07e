// The widest vectors come first, so that all are aligned.
kernel void OWN(transfer)(global const SCALAR *from, global SCALAR *to) {
    size_t i = get_global_id(0), n = get_global_size(0);
    ((global VECTOR(16) *)to)[i] = ((global const VECTOR(16) *)from)[i];
    ((global VECTOR(8) *)to)[2 * n + i] = ((global const VECTOR(8) *)from)[2 * n + i];
    ((global VECTOR(4) *)to)[6 * n + i] = ((global const VECTOR(4) *)from)[6 * n + i];
    ((global VECTOR(2) *)to)[14 * n + i] = ((global const VECTOR(2) *)from)[14 * n + i];
    to[30 * n + i] = from[30 * n + i];
}
