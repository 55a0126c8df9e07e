#ifdef HAS_VARIABLES
global A OWN(variables)[VARIABLE_SLOTS];
#endif

// Each item makes its calls of the script, and records for each what came back, what that makes
// the object, which object it was, and a mark. The numbers are those of the enums on the host.
kernel void OWN(follow)(uint site, uint space, uint memory, uint reach, uint rounds, uint span,
        uint copied_in, uint copied_out, global const B *script, global B *records,
        global A *objects, local B *scratch) {
    enum { GLOBAL, LOCAL, GENERIC };
    enum { IN_BUFFER, IN_LOCAL, IN_VARIABLES };
    enum { SUB_GROUP, WORK_GROUP };
    uint id = get_global_id(0), items = get_global_size(0), calls = rounds * items;
    uint me = get_local_id(0), group = get_local_size(0);
    uint first = reach <= WORK_GROUP ? get_group_id(0) * span : 0, offset = 0;
    global B *bits = (global B *)objects;
#ifdef HAS_SUB_GROUPS
    if (reach == SUB_GROUP) offset = OFFSET;
#endif
#ifdef HAS_VARIABLES
    if (id < copied_in) ((global B *)OWN(variables))[id] = bits[id];
    if (id < copied_out) bits[id] = ((global B *)OWN(variables))[id];
    if (memory == IN_VARIABLES) objects = OWN(variables);
#endif
    if (memory == IN_LOCAL)
        for (uint slot = me; slot < span; slot += group) scratch[slot] = bits[first + slot];
    barrier(CLK_LOCAL_MEM_FENCE);

    for (uint round = 0; round < rounds; round++) {
        uint call = round * items + id, slot = script[call] / 2 + offset, status, tries = 0;
        bool is_second = script[call] % 2;
        B operand = script[calls + call], compare = script[2 * calls + call], old;
        global A *in_global = objects + first + slot;
        local A *in_local = (local A *)scratch + slot;
        T own;
#define THROUGH(function, p) BITS(function(site, is_second, p, VALUE(operand), VALUE(compare), \
            (global T *)records + call, (local T *)scratch + EXPECTED_SLOT, &own, &status))
        // A weak exchange may fail for no reason, and is then tried again.
        do {
            status = 0;
#ifdef HAS_GENERIC
            if (space == GENERIC)
                old = THROUGH(OWN(through_generic), memory == IN_LOCAL ? (A *)in_local : (A *)in_global);
            else
#endif
            if (space == LOCAL) old = THROUGH(OWN(through_local), in_local);
            else old = THROUGH(OWN(through_global), in_global);
        } while (IS_WEAK && status == 0 && old == compare && ++tries < 1000);
#undef THROUGH
        records[call] = old;
        records[calls + call] = AFTER;
        records[2 * calls + call] = status == BUSY ? ~(B)0 : first + slot + IS_LOCK;
        records[3 * calls + call] = status == MISSING ? MISSING : tries == 1000 ? GAVE_UP : MARK;
    }

    barrier(CLK_LOCAL_MEM_FENCE);
    if (memory == IN_LOCAL)
        for (uint slot = me; slot < span; slot += group) bits[first + slot] = scratch[slot];
}
