kernel void add(global const uint *src, global uint *dst) {
    dst[get_global_id(0)] += src[get_global_id(0)];
}

kernel void add_constant(constant uint *src, global uint *dst) {
    dst[get_global_id(0)] += src[get_global_id(0)];
}

// Reads and writes two allocations that are no arguments.
kernel void add_indirectly(global const void *addresses) {
    global const size_t *both = addresses;
    ((global uint *)both[1])[get_global_id(0)] += ((global const uint *)both[0])[get_global_id(0)];
}

kernel void address_of(global const uchar *pointer, global void *out) {
    *(global size_t *)out = (size_t)pointer;
}

kernel void count(global uint *counters) {
    atomic_add(counters + get_global_id(0) % 4, get_global_id(0));
}
