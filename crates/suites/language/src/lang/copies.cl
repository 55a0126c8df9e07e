// `p.s0` is a count of elements. Each copy has a region of its own, which ends in a gap.

// == copy
    // Imports share one event, and each export has its own.
    event_t events[7], all_copies = 0;
    uint at = 0, used = 0;
    IMPORT(TYPE$, at, at); at += 2 * REGION(TYPE$, p.s0);
    at = 0;
    at += REGION(TYPE$, p.s0); events[used++] = async_work_group_copy((global TYPE$ *)(in_global + at), (local const TYPE$ *)(in_local + at), p.s0, 0); at += REGION(TYPE$, p.s0);
    events[used] = all_copies;
    wait_group_events(used + 1, events);

// == strided_copy
#define STEP(V) f += REGION(V, p.s0 * p.s1), n += REGION(V, p.s0)
    uint f = 0, n = 0;
    event_t all_copies = 0;
    all_copies = async_work_group_strided_copy((local TYPE$ *)(in_local + n), (global const TYPE$ *)(in_global + f), p.s0, p.s1, all_copies); STEP(TYPE$); all_copies = async_work_group_strided_copy((global TYPE$ *)(in_global + f), (local const TYPE$ *)(in_local + n), p.s0, p.s1, all_copies); STEP(TYPE$);
    wait_group_events(1, &all_copies);

// == prefetch
#define FETCH(bytes) for (uint i = item; i < bytes; i += items) in_local[at + i] = in_global[at + i]
    // Counts are `size_t` or `int`: a driver with an overload for `int` finds others ambiguous.
    uint at = 0;
    prefetch((global const TYPE$ *)(in_global + at), (size_t)p.s0); prefetch((global const TYPE$ *)(in_global + at) + item % p.s0, (int)(p.s0 - item % p.s0)); FETCH(p.s0 * sizeof(TYPE$)); at += REGION(TYPE$, p.s0);
    barrier(CLK_LOCAL_MEM_FENCE);

// == copy_2d
    // p: bytes, line, lines, planes, global line and plane, local line and plane, then four starts.
    event_t events[2];
    events[0] = async_work_group_copy_2D2D(in_local, p.s9, in_global, p.s8, p.s0, p.s1, p.s2, p.s4, p.s6, 0);
    events[1] = async_work_group_copy_2D2D(in_global, p.sa, in_local, p.sb, p.s0, p.s1, p.s2, p.s6, p.s4, 0);
    wait_group_events(2, events);

// == copy_3d
    event_t both = async_work_group_copy_3D3D(in_local, p.s9, in_global, p.s8, p.s0, p.s1, p.s2, p.s3, p.s4, p.s5, p.s6, p.s7, 0);
    both = async_work_group_copy_3D3D(in_global, p.sa, in_local, p.sb, p.s0, p.s1, p.s2, p.s3, p.s6, p.s7, p.s4, p.s5, both);
    wait_group_events(1, &both);

// == export after import
    event_t all_copies = 0;
    uint at = 0;
    IMPORT(TYPE$, at, at); async_work_group_copy_fence(FLAGS); EXPORT(TYPE$, SECOND_GLOBAL(TYPE$), SECOND_LOCAL(TYPE$)); at += 2 * REGION(TYPE$, p.s0 + 1);
    wait_group_events(1, &all_copies);

// == import after export
    event_t all_copies = 0;
    uint at = 0;
    EXPORT(TYPE$, at, at); async_work_group_copy_fence(FLAGS); IMPORT(TYPE$, SECOND_GLOBAL(TYPE$), SECOND_LOCAL(TYPE$)); at += 2 * REGION(TYPE$, p.s0 + 1);
    wait_group_events(1, &all_copies);
