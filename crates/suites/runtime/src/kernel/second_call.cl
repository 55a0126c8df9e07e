typedef struct {
    uint words[19];
    uchar bytes[4];
} Record;

// Work-item 0 writes down all that the launch was given. `count` is how many words of `scratch`
// it may use, and they must not overlap `other`.
kernel void tell(global uint *out, global const uint *in, constant uint *table, uchar small,
                 uint4 vector, Record record, local uint *scratch, uint count, local uint *other) {
    if (get_group_id(0) + get_group_id(1) + get_local_id(0) + get_local_id(1) > 0) return;
    volatile local uint *first = scratch, *second = other;
    *second = 0;
    for (uint i = 0; i < count; i++) first[i] = i + 1;
    uint told[] = {in[0], table[0], small, vector.w, record.bytes[3], *second + first[count - 1],
                   get_work_dim(), get_global_size(0), get_global_size(1), get_local_size(0),
                   get_local_size(1), get_global_offset(0), get_global_offset(1)};
    for (uint i = 0; i < sizeof told / sizeof *told; i++) out[i] = told[i];
}
