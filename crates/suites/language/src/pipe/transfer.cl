// == packet
typedef DECLARATION OWN(packet$);

// A group moves `runs` runs of `length` packets. A refused reservation leaves its codes alone.
void OWN(put$)(write_only pipe OWN(packet$) p, global OWN(packet$) *packets, global int *codes,
               uint runs, uint length) {
    for (uint run = RESERVER; run < RUNS; run += RESERVERS) {
        uint first = (get_group_id(0) * runs + run) * length;
#if RESERVES
        reserve_id_t id = SCOPED(reserve_write_pipe)(p, length);
        if (is_valid_reserve_id(id)) {
            for (uint i = MEMBER; i < length; i += MEMBERS)
                codes[first + i] = write_pipe(p, id, i, &packets[first + i]);
            SCOPED(commit_write_pipe)(p, id);
        }
#else
        codes[first] = write_pipe(p, &packets[first]);
#endif
    }
}

void OWN(take$)(read_only pipe OWN(packet$) p, global OWN(packet$) *packets, global int *codes,
                uint runs, uint length) {
    for (uint run = RESERVER; run < RUNS; run += RESERVERS) {
        uint first = (get_group_id(0) * runs + run) * length;
#if RESERVES
        reserve_id_t id = SCOPED(reserve_read_pipe)(p, length);
        if (is_valid_reserve_id(id)) {
            for (uint i = MEMBER; i < length; i += MEMBERS)
                codes[first + i] = read_pipe(p, id, i, &packets[first + i]);
            SCOPED(commit_read_pipe)(p, id);
        }
#else
        codes[first] = read_pipe(p, &packets[first]);
#endif
    }
}

// == kernels
kernel HINT void OWN(put)(
    write_only pipe OWN(packet$) p$,
    global void *packets, global int *codes, uint which, uint runs, uint length) {
    if (which == $) OWN(put$)(p$, packets, codes, runs, length);
}

kernel HINT void OWN(take)(
    read_only pipe OWN(packet$) p$,
    global void *packets, global int *codes, uint which, uint runs, uint length) {
    if (which == $) OWN(take$)(p$, packets, codes, runs, length);
}
