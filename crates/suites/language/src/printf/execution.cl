kernel void OWN(spaces)(global const int *in_global, constant int *in_constant) {
    local int in_local[2];
    private int in_private[2] = {-1, -2};
    in_local[0] = 3;
    in_local[1] = 4;
    printf("%d %d %+d %i\n", in_global[1], in_constant[1], in_local[in_global[0]], in_private[in_constant[0]]);
}

kernel void OWN(pointer)(global uint *address) {
    printf("<%p>\n", (global void *)address);
    address[0] = (uint)(uintptr_t)address;
    address[1] = (uint)((uintptr_t)address >> 16 >> 16);
}

kernel void OWN(returns)(global int *results) {
    results[0] = printf("plain\n");
    results[1] = printf("%d %s\n", 12, "converted");
}

kernel void OWN(excess)(global int *evaluated) {
    int count = 0;
    printf("none\n", ++count);
    *evaluated = count;
}

void OWN(print_step)(int step) {
    printf("%-3d", step);
}

kernel void OWN(steps)(int first, int count) {
    for (int step = first; step < first + count; step++) {
        if (step % 3 == 0) printf("|");
        OWN(print_step)(step);
    }
    printf("\n");
}

kernel void OWN(items)(void) {
    uint item = get_global_id(0) + get_global_size(0) * (get_global_id(1) + get_global_size(1) * get_global_id(2));
    if (item % 5 != 3) printf("%c%u\n", 'A' + (int)(item % 58), item);
}
