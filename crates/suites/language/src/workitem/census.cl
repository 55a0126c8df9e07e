#define CHECK(d) { \
    size_t all = sizes[d], side = wholes[d] ? wholes[d] : get_enqueued_local_size(d); \
    size_t groups = get_num_groups(d), start = get_group_id(d) * side; \
    is_right &= get_global_size(d) == all && get_global_offset(d) == offsets[d]; \
    is_right &= get_enqueued_local_size(d) == side; \
    is_right &= (groups - 1) * side < all && all <= groups * side && start < all; \
    is_right &= get_local_size(d) == (all - start < side ? all - start : side); \
    is_right &= get_local_id(d) < get_local_size(d); \
    is_right &= get_global_id(d) == offsets[d] + start + get_local_id(d); \
    is_last &= get_local_id(d) == get_local_size(d) - 1; \
    group = group * groups + get_group_id(d), members *= get_local_size(d); \
}

// Each work-item checks its own answers in all three dimensions, so a launch needs no memory for
// them. `size.w` is the number of dimensions, and `whole` is zero where the driver chooses it.
kernel void OWN(census)(global uint *counts, uint4 size, uint4 whole, uint4 offset) {
    const uint sizes[3] = {size.x, size.y, size.z}, wholes[3] = {whole.x, whole.y, whole.z};
    const uint offsets[3] = {offset.x, offset.y, offset.z};
    bool is_right = get_work_dim() == size.w, is_last = true;
    uint group = 0, members = 1;
    CHECKS
    local uint note;
    if (is_last) note = group;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (is_last) atomic_add(counts, members), atomic_add(counts + 1, group);
    if (!is_right) atomic_inc(counts + 2);
    if (note != group) atomic_inc(counts + 3);
}

#undef CHECK
