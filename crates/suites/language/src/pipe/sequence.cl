// One reserver takes the steps in order. A step of length 0 is a call without a reservation.
// Each step has an answer, and `room` rows: a code, and two readings of a packet.

// Any negative code is as good as another.
#define CODE(call) max((int)(call), -1)

kernel void put(write_only pipe uint p, global const uint *lengths, uint steps, uint room,
                global int *answers, global int *rows, global const uint *packets) {
    local uint shared;
    if (RESERVER != 0) return;
    for (uint step = 0; step < steps; step++, rows += 3 * room, packets += room) {
        uint length = lengths[step];
        if (length == 0) {
            shared = packets[0];
            answers[step] = CODE(write_pipe(p, &shared));
            continue;
        }
        reserve_id_t id = SCOPED(reserve_write_pipe)(p, length);
        if (MEMBER == 0) answers[step] = is_valid_reserve_id(id) ? 0 : -1;
        if (is_valid_reserve_id(id)) {
            // Backwards and twice: neither the order of the calls nor their number may matter.
            uint count = min(length, room);
            for (uint left = MEMBER; left < count; left += MEMBERS) {
                uint i = count - 1 - left, draft = ~packets[i];
                int code = write_pipe(p, id, i, &draft);
                rows[3 * i] = code | write_pipe(p, id, i, &packets[i]);
            }
            SCOPED(commit_write_pipe)(p, id);
        }
    }
}

kernel void take(read_only pipe uint p, global const uint *lengths, uint steps, uint room,
                 global int *answers, global int *rows) {
    local uint shared;
    if (RESERVER != 0) return;
    for (uint step = 0; step < steps; step++, rows += 3 * room) {
        uint length = lengths[step];
        if (length == 0) {
            answers[step] = CODE(read_pipe(p, &shared));
            if (answers[step] == 0) rows[1] = as_int(shared);
            continue;
        }
        reserve_id_t id = SCOPED(reserve_read_pipe)(p, length);
        if (MEMBER == 0) answers[step] = is_valid_reserve_id(id) ? 0 : -1;
        if (is_valid_reserve_id(id)) {
            uint count = min(length, room);
            for (uint left = MEMBER; left < count; left += MEMBERS) {
                uint i = count - 1 - left, packet = 0;
                if (i == UNREAD) continue;
                int code = read_pipe(p, id, i, &packet);
                rows[3 * i + 1] = as_int(packet);
                rows[3 * i] = code | read_pipe(p, id, i, (global uint *)&rows[3 * i + 2]);
            }
            SCOPED(commit_read_pipe)(p, id);
        }
    }
}
