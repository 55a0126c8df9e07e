// The other end of the pipe: one work-item.

// Deals the packets out to their streams, in the order in which they come.
kernel void deal(read_only pipe uint p, uint count, global uint *dealt, global uint *packets) {
    uint packet;
    for (uint i = 0; i < count && read_pipe(p, &packet) == 0; i++) {
        uint stream = packet / TURNS;
        if (packet < count && dealt[stream] < TURNS) packets[stream * TURNS + dealt[stream]++] = packet;
    }
}

kernel void count_up(write_only pipe uint p, uint count) {
    for (uint packet = 0; packet < count; packet++) write_pipe(p, &packet);
}

kernel void compare(global const uint *packets, global uint *rises) {
    size_t at = get_global_id(0);
    rises[at] = at % TURNS == 0 || packets[at] > packets[at - 1];
}
