// The kernels of `transfer.cl` for one pipe, where a group moves one run of `length` packets.
kernel void OWN(put)(write_only pipe uint p, global uint *packets, global int *codes, uint which,
                     uint runs, uint length) {
    local reserve_id_t id;
    uint first = get_group_id(0) * length;
    reserve_id_t own = work_group_reserve_write_pipe(p, length);
    if (MEMBER == 0) id = own;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (is_valid_reserve_id(id)) {
        for (uint i = MEMBER; i < length; i += MEMBERS)
            codes[first + i] = write_pipe(p, id, i, &packets[first + i]);
        work_group_commit_write_pipe(p, id);
    }
}

kernel void OWN(take)(read_only pipe uint p, global uint *packets, global int *codes, uint which,
                      uint runs, uint length) {
    local reserve_id_t id;
    uint first = get_group_id(0) * length;
    reserve_id_t own = work_group_reserve_read_pipe(p, length);
    if (MEMBER == 0) id = own;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (is_valid_reserve_id(id)) {
        for (uint i = MEMBER; i < length; i += MEMBERS)
            codes[first + i] = read_pipe(p, id, i, &packets[first + i]);
        work_group_commit_read_pipe(p, id);
    }
}
