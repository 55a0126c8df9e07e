// One reserver makes `count` reservations of LENGTH packets, and only then uses and commits them.
// `made` tells how many it got. An item keeps its IDs in `memory`, as they may be very many.

kernel void OWN(measure)(global uint *bytes) {
    *bytes = sizeof(reserve_id_t);
}

kernel void OWN(put)(write_only pipe uint p, global uint *packets, global void *memory, uint count,
                     uint backwards, global uint *made) {
    global reserve_id_t *ids = (global reserve_id_t *)memory + MEMBER * count;
    uint held = 0;
    for (; held < count; held++) {
        ids[held] = SCOPED(reserve_write_pipe)(p, LENGTH);
        if (!is_valid_reserve_id(ids[held])) break;
    }
    for (uint i = MEMBER; i < LENGTH; i += MEMBERS)
        for (uint k = 0; k < held; k++) write_pipe(p, ids[k], i, &packets[k * LENGTH + i]);
    for (uint k = 0; k < held; k++) SCOPED(commit_write_pipe)(p, ids[backwards ? held - 1 - k : k]);
    if (MEMBER == 0) *made = held;
}

kernel void OWN(take)(read_only pipe uint p, global uint *packets, global void *memory, uint count,
                      uint backwards, global uint *made) {
    global reserve_id_t *ids = (global reserve_id_t *)memory + MEMBER * count;
    uint held = 0;
    for (; held < count; held++) {
        ids[held] = SCOPED(reserve_read_pipe)(p, LENGTH);
        if (!is_valid_reserve_id(ids[held])) break;
    }
    for (uint i = MEMBER; i < LENGTH; i += MEMBERS)
        for (uint k = 0; k < held; k++) read_pipe(p, ids[k], i, &packets[k * LENGTH + i]);
    for (uint k = 0; k < held; k++) SCOPED(commit_read_pipe)(p, ids[backwards ? held - 1 - k : k]);
    if (MEMBER == 0) *made = held;
}
