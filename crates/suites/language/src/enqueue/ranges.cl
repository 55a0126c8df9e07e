// A shape is the first row of its items, and then three offsets, global sizes and local sizes.
// An item outside its range writes to row 0.
void answer(global uint *rows, global const uint *shape, bool is_sized) {
    size_t place = 0;
    bool is_inside = true;
    for (int d = 2; d >= 0; d--) {
        size_t id = get_global_id(d) - shape[1 + d];
        is_inside &= id < shape[4 + d];
        place = place * shape[4 + d] + id;
    }
    global uint *row = rows + COLUMNS * (is_inside ? shape[0] + place : 0);
    atomic_inc(&row[0]);
    row[1] = get_work_dim();
    row[2] = get_global_linear_id();
    for (uint d = 0; d < 3; d++) {
        global uint *side = row + 3 + 5 * d;
        side[0] = get_global_size(d);
        side[1] = get_global_offset(d);
        side[2] = get_group_id(d) * get_enqueued_local_size(d) + get_local_id(d);
        side[3] = is_sized ? get_enqueued_local_size(d) : 0;
        side[4] = is_sized ? get_local_size(d) : 0;
    }
}

// `form` is 3 for each dimension after the first, and 1 for each of local sizes and offsets.
// With no shapes, it only tells the largest group.
kernel void run(global int *tally, global uint *rows, global const uint *shapes, uint count, uint form) {
    size_t offset[3], all[3], group[3];
    for (uint i = 0; i < max(count, 1u); i++) {
        global const uint *shape = shapes + 10 * i;
        void (^child)(void) = ^{ answer(rows, shape, form % 3 != 0); };
        if (count == 0) {
            rows[0] = get_kernel_work_group_size(child);
            return;
        }
        for (uint d = 0; d < 3; d++) {
            offset[d] = shape[1 + d];
            all[d] = shape[4 + d];
            group[d] = shape[7 + d];
        }
        ndrange_t range;
        switch (form) {
        case 0: range = ndrange_1D(all[0]); break;
        case 1: range = ndrange_1D(all[0], group[0]); break;
        case 2: range = ndrange_1D(offset[0], all[0], group[0]); break;
        case 3: range = ndrange_2D(all); break;
        case 4: range = ndrange_2D(all, group); break;
        case 5: range = ndrange_2D(offset, all, group); break;
        case 6: range = ndrange_3D(all); break;
        case 7: range = ndrange_3D(all, group); break;
        default: range = ndrange_3D(offset, all, group);
        }
        NOTE(tally, enqueue_kernel(QUEUE, AFTERWARDS, range, child));
    }
}
