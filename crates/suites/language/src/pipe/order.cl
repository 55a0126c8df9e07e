// A stream is TURNS reservations of one packet, whose order the specification promises. Either it
// stays with one reserver, or the reservers of a group take turns at it, with barriers between.
#if BY_BARRIERS
#define EACH_STREAM for (uint stream = 0; stream < streams; stream++)
#define IS_MY_TURN (RESERVER == (TURNS - 1 - turn) % RESERVERS)
#define END_TURN work_group_barrier(CLK_GLOBAL_MEM_FENCE)
#else
#define EACH_STREAM for (uint stream = RESERVER; stream < streams; stream += RESERVERS)
#define IS_MY_TURN true
#define END_TURN
#endif

kernel void OWN(put)(write_only pipe uint p, uint streams) {
    EACH_STREAM for (uint turn = 0; turn < TURNS; turn++) {
        if (IS_MY_TURN) {
            uint packet = (get_group_id(0) * streams + stream) * TURNS + turn;
            reserve_id_t id = SCOPED(reserve_write_pipe)(p, 1);
            if (is_valid_reserve_id(id)) {
                if (MEMBER == 0) write_pipe(p, id, 0, &packet);
                SCOPED(commit_write_pipe)(p, id);
            }
        }
        END_TURN;
    }
}

kernel void OWN(take)(read_only pipe uint p, uint streams, global uint *packets) {
    EACH_STREAM for (uint turn = 0; turn < TURNS; turn++) {
        if (IS_MY_TURN) {
            uint at = (get_group_id(0) * streams + stream) * TURNS + turn;
            reserve_id_t id = SCOPED(reserve_read_pipe)(p, 1);
            if (is_valid_reserve_id(id)) {
                if (MEMBER == 0) read_pipe(p, id, 0, &packets[at]);
                SCOPED(commit_read_pipe)(p, id);
            }
        }
        END_TURN;
    }
}

#undef EACH_STREAM
#undef IS_MY_TURN
#undef END_TURN
