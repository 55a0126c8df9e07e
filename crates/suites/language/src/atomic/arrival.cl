// Each item in a scope writes a word and then counts itself. Whoever finds the count complete takes
// it back to zero, and must then see every word. The numbers are those of `Scope` on the host.
kernel void OWN(arrive)(uint site, uint reach, global const uint *words, global uint *written,
        global atomic_uint *counts, global uint *echoed) {
    uint first = 0, members = get_global_size(0), me = get_global_id(0);
    if (reach <= 1) {
        first = get_group_id(0) * get_local_size(0);
        members = get_local_size(0);
    }
#ifdef HAS_SUB_GROUPS
    if (reach == 0) {
        // All but the last have one size, which may be less than get_max_sub_group_size.
        uint place = get_sub_group_id();
        members = get_sub_group_size();
        first += place + 1 < get_num_sub_groups() ? place * members : get_local_size(0) - members;
        me = first + get_sub_group_local_id();
    }
#endif
    global atomic_uint *count = counts + first;
    uint complete = members;
    bool is_last = false;
    written[me] = words[me];
    switch (site) {
SITES
    }
    if (is_last)
        for (uint i = first; i < first + members; i++) echoed[i] = written[i];
}
