// In each round, a work-item takes in the value of another in its sub-group.
kernel void OWN(exchange)(global uint *places, uint rounds, global const uint *partners,
                          global uint *values, global uint *global_cells, local uint *local_cells) {
    REPORT_PLACE;
    size_t own = get_local_linear_id();
    uint id = get_sub_group_id(), value = values[item];
    if (TAKES_PART) {
        for (uint turn = 0; turn < ROUNDS; turn++) {
            if ((FLAGS) & CLK_LOCAL_MEM_FENCE) local_cells[own] = value;
            if ((FLAGS) & CLK_GLOBAL_MEM_FENCE) global_cells[item] = value;
            BARRIER(FLAGS);
            value *= 3;
            if ((FLAGS) & CLK_LOCAL_MEM_FENCE) value += local_cells[partners[2 * item]];
            if ((FLAGS) & CLK_GLOBAL_MEM_FENCE) value += global_cells[partners[2 * item + 1]];
            BARRIER(FLAGS);
        }
    }
    values[item] = value;
}
