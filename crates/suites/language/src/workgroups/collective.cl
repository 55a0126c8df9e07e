// Three calls with no barrier between them, so that one cannot lean on the scratch memory of
// another. The last has a constant argument, which compilers treat differently.
kernel void OWN(collective)(global const T *operands, global const uint4 *ids, global T *results) {
    size_t items = get_global_size(0) * get_global_size(1) * get_global_size(2);
    size_t item = get_global_linear_id();
    size_t group =
        (get_group_id(2) * get_num_groups(1) + get_group_id(1)) * get_num_groups(0) + get_group_id(0);

    T first = CALL(operands[item], ids[2 * group]);
    T second = CALL(operands[items + item], ids[2 * group + 1]);
    T third = CALL(THIRD_OPERAND, ((uint4)(0)));

    results[item] = first;
    results[items + item] = second;
    results[2 * items + item] = third;
}
