// Fills both arrays before it reads either, so that they must not overlap.
kernel void two_arrays(global uint *out, local uint *first, local uint *second, uint words) {
    for (uint i = 0; i < words; i++) first[i] = 3 * i + 1;
    for (uint i = 0; i < words; i++) second[i] = 5 * i + 2;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint i = 0; i < words; i++) out[i] = first[words - 1 - i] << 16 | second[words - 1 - i];
}

typedef struct { uint words[5]; } Five;

kernel void by_value(global uint *out, uchar small, uint4 vector, Five structure) {
    out[0] = small;
    vstore4(vector, 0, out + 1);
    for (uint i = 0; i < 5; i++) out[5 + i] = structure.words[i];
}

kernel void copy(global uint *out, global const uint *src) {
    out[get_global_id(0)] = src[get_global_id(0)];
}

kernel void follow(global uint *out, global const void *address) {
    out[get_global_id(0)] = ((global const uint *)*(global const size_t *)address)[get_global_id(0)];
}

// With `is_indirect`, `from` holds the address of the source.
kernel void gather(global uint *out, global const void *from, uint is_indirect, uint addend) {
    global const uint *src = is_indirect ? (global const uint *)*(global const size_t *)from : from;
    size_t i = get_global_id(0) - get_global_offset(0);
    out[i] = src[i] + addend + 3 * get_global_offset(0) + 5 * get_local_size(0) + 7 * get_local_id(0);
}
