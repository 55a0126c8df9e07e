#if __OPENCL_C_VERSION__ < 200
#define get_enqueued_local_size get_local_size
#endif

typedef struct {
    uint dimensions;
    uint global_size[3], local_size[3], offset_low[3], offset_high[3];
    /* The work-items that this launch marks, in words of 32. */
    uint first_word, words;
} plan_t;

/* Sets one bit of `marks` for each work-item, and a word of `wrong` for each kind of wrong answer. */
kernel void mark(constant plan_t *plan, volatile global uint *marks, volatile global uint *wrong) {
    if (get_work_dim() != plan->dimensions) atomic_xchg(wrong + 0, 1);
    uint index = 0;
    for (int d = 2; d >= 0; d--) {
        size_t offset = (size_t)plan->offset_high[d] << 16 << 16 | plan->offset_low[d];
        size_t id = get_global_id(d) - offset, group = get_enqueued_local_size(d);
        if (get_global_size(d) != plan->global_size[d] || get_global_offset(d) != offset) atomic_xchg(wrong + 1, 1);
        if (plan->local_size[d] && group != plan->local_size[d]) atomic_xchg(wrong + 2, 1);
        size_t own = min(group, plan->global_size[d] - get_group_id(d) * group);
        if (get_num_groups(d) != (plan->global_size[d] + group - 1) / group || get_local_size(d) != own) atomic_xchg(wrong + 3, 1);
        if (get_group_id(d) * group + get_local_id(d) != id || get_local_id(d) >= own) atomic_xchg(wrong + 4, 1);
        if (id >= plan->global_size[d]) {
            atomic_xchg(wrong + 5, 1);
            return;
        }
        index = index * plan->global_size[d] + (uint)id;
    }
    uint word = index / 32 - plan->first_word, bit = 1u << index % 32;
    if (word < plan->words && atomic_or(marks + word, bit) & bit) atomic_xchg(wrong + 6, 1);
}

/* A compiler cannot take these dimensions as constants until it has unrolled the loop. */
kernel void mark_first(global uint *out, uint value) {
    bool is_first = true;
    for (uint d = 0; d < 3; d++) is_first = is_first && get_global_id(d) == get_global_offset(d);
    if (is_first) *out = value;
}
