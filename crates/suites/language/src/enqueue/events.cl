typedef struct {
    uint kind, needs, count, waits[MOST_WAITS];
} node;

// Notes which of the nodes that it `needs` have not left their mark, and leaves its own.
void work(global uint *marks, global uint *missed, uint me, uint needs, uint users) {
    uint missing = 0;
    for (uint i = 0; i < me; i++)
        if ((needs >> i & 1) && (users >> i & 1 ? atomic_or(&marks[i], 0) : marks[i]) != 1) missing |= 1u << i;
    missed[me] = missing;
    marks[me] += 1;
}

// Each item enqueues the whole graph, and only then completes its user events.
kernel void run(global int *tally, global const node *nodes, uint count, uint users,
                global uint *all_marks, global uint *all_missed) {
    global uint *marks = all_marks + get_global_id(0) * count, *missed = all_missed + get_global_id(0) * count;
    clk_event_t events[MOST_NODES], list[MOST_WAITS];
    uint made = 0;
    for (; made < count; made++) {
        uint me = made, kind = nodes[me].kind, needs = nodes[me].needs, waits = nodes[me].count;
        for (uint i = 0; i < waits; i++) list[i] = events[nodes[me].waits[i]];
        clk_event_t *after = waits ? list : NULL, *event = kind == 'n' ? NULL : &events[me];
        int code;
        if (kind == 'u') {
            events[me] = create_user_event();
            code = is_valid_event(events[me]) ? CLK_SUCCESS : CLK_ENQUEUE_FAILURE;
        } else if (kind == 'm') {
            code = enqueue_marker(QUEUE, waits, after, event);
        } else if (kind == 'l') {
            code = enqueue_kernel(QUEUE, AT_ONCE, ONE, waits, after, event, ^(local void *p) {
                volatile local uint *cells = p;
                cells[9] = needs;
                work(marks, missed, me, cells[9], users);
            }, 40u);
        } else {
            code = enqueue_kernel(QUEUE, AT_ONCE, ONE, waits, after, event, ^{
                if (kind != 'd') work(marks, missed, me, needs, users);
                else NOTE(tally, enqueue_kernel(QUEUE, AFTERWARDS, ONE, ^{ work(marks, missed, me, needs, users); }));
            });
        }
        if (!NOTE(tally, code)) break;
        if (kind == 'n') continue;
        retain_event(events[me]);
        release_event(events[me]);
    }
    // Gives a child that does not wait the time to show it.
    for (uint i = 0; i < 20000 && users != 0 && get_global_id(0) == 0; i++) atomic_or(&tally[3], 0);
    for (uint i = 0; i < made; i++) {
        uint me = get_global_id(0) % 2 ? i : made - 1 - i;
        if (nodes[me].kind == 'u') {
            atomic_xchg(&marks[me], 1);
            mem_fence(CLK_GLOBAL_MEM_FENCE);
            set_user_event_status(events[me], CL_COMPLETE);
        }
        if (nodes[me].kind != 'n') release_event(events[me]);
    }
}
