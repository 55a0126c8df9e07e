// Every packet is its own number. Its balance rises when it is written and falls when it is read.
// `counts` are the packets moved, and the calls that returned what they never may.

kernel void OWN(put)(write_only pipe uint p, global int *balances, global uint *counts, uint runs,
                uint length, uint start) {
    for (uint run = RESERVER; run < runs; run += RESERVERS) {
        uint first = start + (get_group_id(0) * runs + run) * length;
#if RESERVES
        reserve_id_t id = SCOPED(reserve_write_pipe)(p, length);
        if (is_valid_reserve_id(id)) {
            for (uint i = MEMBER; i < length; i += MEMBERS) {
                uint packet = first + i;
                atomic_inc(&counts[write_pipe(p, id, i, &packet) != 0]);
                balances[packet] = 1;
            }
            SCOPED(commit_write_pipe)(p, id);
        }
#else
        int code = write_pipe(p, &first);
        if (code >= 0) atomic_inc(&counts[code != 0]);
        balances[first] = code == 0;
#endif
    }
}

// A packet that nobody wrote goes to the balance `stray`.
kernel void OWN(take)(read_only pipe uint p, global int *balances, global uint *counts, uint runs,
                 uint length, uint stray) {
    for (uint run = RESERVER; run < runs; run += RESERVERS) {
        uint packet = stray;
#if RESERVES
        reserve_id_t id = SCOPED(reserve_read_pipe)(p, length);
        if (is_valid_reserve_id(id)) {
            for (uint i = MEMBER; i < length; i += MEMBERS) {
                atomic_inc(&counts[read_pipe(p, id, i, &packet) != 0]);
                atomic_dec(&balances[min(packet, stray)]);
            }
            SCOPED(commit_read_pipe)(p, id);
        }
#else
        int code = read_pipe(p, &packet);
        if (code >= 0) atomic_inc(&counts[code != 0]);
        if (code == 0) atomic_dec(&balances[min(packet, stray)]);
#endif
    }
}

#ifdef ACCESS
kernel void OWN(ask)(ACCESS pipe uint p, global uint *answers) {
    answers[0] = get_pipe_max_packets(p);
    answers[1] = get_pipe_num_packets(p);
}
#endif
