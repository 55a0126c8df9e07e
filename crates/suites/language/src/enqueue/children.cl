// == literal
    NOTE(tally, enqueue_kernel(QUEUE, AT_ONCE, ONE, ^{ *out = 3 * x + y; }));

// == variable
void OWN(add)(global uint *to, uint n) { atomic_add(to, n); }
// --
    void (^add)(void) = ^{ OWN(add)(out, x); };
    *out = y;
    x = 0;
    for (uint turn = 0; turn < 2; turn++) NOTE(tally, enqueue_kernel(QUEUE, AFTERWARDS, ONE, add));

// == in_loop
    *out = 0;
    for (uint turn = 1; turn <= 3; turn++, x += y)
        NOTE(tally, enqueue_kernel(QUEUE, AFTERWARDS, ONE, ^{ atomic_add(out, turn * x); }));

// == scalars
    uchar a = x;
    WIDE b = y;
    short c = -(int)x;
    float d = y + 0.5f;
    bool e = x % 2;
    size_t f = x;
    NOTE(tally, enqueue_kernel(QUEUE, AT_ONCE, ONE, ^{ *out = a + 2 * b - 3 * c + (uint)(2 * d) + e + f; }));

// == vectors
    uchar3 a = (uchar3)(1, 2, x);
    uint16 b = (uint16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15) * y;
    char c = 5;
    float4 d = (float4)(x, y, 3, 4);
    ushort2 e = (ushort2)(x, y);
    NOTE(tally, enqueue_kernel(QUEUE, AT_ONCE, ONE, ^{ *out = a.z + b.s1 + b.sf + c + (uint)(d.x + d.w) + e.y; }));

// == structure
typedef struct { uchar a; uint b[9]; short3 c; global uint *to; } OWN(record);
// --
    OWN(record) record = {7, {x, 0, 0, 0, 0, 0, 0, 0, y}, (short3)(1, 2, 3), out};
    NOTE(tally, enqueue_kernel(QUEUE, AFTERWARDS, ONE, ^{
        *record.to = record.a + record.b[0] + 2 * record.b[8] + record.c.z;
    }));
    record.b[8] = 0;

// == program_scope
constant uint OWN(table)[3] = {5, 6, 7};
global uint OWN(cells)[256];
// --
    size_t me = get_global_id(0);
    constant uint *entry = &OWN(table)[x % 3];
    NOTE(tally, enqueue_kernel(QUEUE, AFTERWARDS, ONE, ^{ *out = *entry + OWN(cells)[me]; }));
    OWN(cells)[me] = y;

// == kernel_function
kernel void OWN(callee)(global uint *to, uint n) { atomic_add(to, n * (uint)get_global_id(0)); }
// --
    *out = y;
    NOTE(tally, enqueue_kernel(QUEUE, AFTERWARDS, ndrange_1D(4), ^{ OWN(callee)(out, x); }));

// == captured_queue
    queue_t queue = QUEUE;
    NOTE(tally, enqueue_kernel(queue, AT_ONCE, ONE, ^{
        uint sum = x + y;
        NOTE(tally, enqueue_kernel(queue, AT_ONCE, ONE, ^{ *out = sum + x; }));
    }));

// == one_local
uint OWN(through)(volatile local uint *cells, uint count, uint x) {
    uint sum = 0;
    for (uint i = 0; i < count; i++) cells[i] = x + i;
    for (uint i = 0; i < count; i++) sum += cells[i];
    return sum;
}
// --
    uint count = y % 16 + 1;
    NOTE(tally, enqueue_kernel(QUEUE, AT_ONCE, ONE, ^(local void *p) { *out = OWN(through)(p, count, x); }, count * 4));

// == two_locals
// Both are filled before either is read, so that an overlap shows.
uint OWN(through)(volatile local uchar *bytes, uint count, volatile local float4 *quads, uint x) {
    uint sum = 0;
    for (uint i = 0; i < count; i++) bytes[i] = 1;
    for (uint i = 0; i < 3; i++) quads[i] = (float4)(0, i, 0, x);
    for (uint i = 0; i < count; i++) sum += bytes[i];
    for (uint i = 0; i < 3; i++) {
        float4 quad = quads[i];
        sum += (uint)(quad.x + quad.y + quad.z + quad.w);
    }
    return sum;
}
// --
    void (^block)(local void *, local void *) = ^(local void *p, local void *q) { *out = OWN(through)(p, y, q, x); };
    NOTE(tally, enqueue_kernel(QUEUE, AFTERWARDS, ONE, block, y, 3 * sizeof(float4)));

// == many_locals
uint OWN(fill)(local void *p, uint count, uchar byte) {
    for (uint i = 0; i < count; i++) ((volatile local uchar *)p)[i] = byte;
    return count;
}
uint OWN(sum)(local void *p, uint count) {
    uint sum = 0;
    for (uint i = 0; i < count; i++) sum += ((volatile local uchar *)p)[i];
    return sum;
}
// --
    clk_event_t done;
    if (NOTE(tally, enqueue_kernel(QUEUE, AT_ONCE, ONE, 0, NULL, &done,
        ^(local void *a, local void *b, local void *c, local void *d, local void *e) {
            OWN(fill)(a, 1, 1); OWN(fill)(b, x, 2); OWN(fill)(c, 129, 3); OWN(fill)(d, y, 4); OWN(fill)(e, 3, 5);
            *out = OWN(sum)(a, 1) + OWN(sum)(b, x) + OWN(sum)(c, 129) + OWN(sum)(d, y) + OWN(sum)(e, 3);
        }, 1u, x, 129u, y, 3u))) release_event(done);

// == barriers
// In each turn every item raises its neighbour's cell, whatever groups the driver chooses.
void OWN(circle)(global uint *out, local uint *cells, uint turns, uint x) {
    size_t me = get_local_id(0), next = (me + 1) % get_local_size(0);
    cells[me] = 0;
    if (x > 0) barrier(CLK_LOCAL_MEM_FENCE);
    for (uint turn = 0; turn < turns; turn++) {
        cells[turn % 2 ? me : next] += turn + 1;
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    }
    atomic_add(out, cells[me]);
}
// --
    *out = x;
    NOTE(tally, enqueue_kernel(QUEUE, AFTERWARDS, ndrange_1D(256), ^(local void *p) { OWN(circle)(out, p, y % 8, x); }, 1024u));

// == largest_group
    // Each group adds one more than its size, since the sizes alone add up alike in any groups.
    void (^count)(void) = ^{ if (get_local_id(0) == get_local_size(0) - 1) atomic_add(out, (uint)get_local_id(0) + 2); };
    uint size = get_kernel_work_group_size(count), side = min(size, widest);
    *out = x - 4 * (side + 1);
    if (size > 0) NOTE(tally, enqueue_kernel(QUEUE, AFTERWARDS, ndrange_1D(4 * side, side), count));

// == largest_group_with_local
    void (^count)(local void *) = ^(local void *p) {
        if (get_local_id(0) == get_local_size(0) - 1) *(local uint *)p = get_local_id(0) + 2;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (get_local_id(0) == 0) atomic_add(out, *(local uint *)p);
    };
    uint size = get_kernel_work_group_size(count), side = min(size, widest);
    *out = x - 2 * (side + 1) + (get_kernel_preferred_work_group_size_multiple(count) == 0);
    if (size > 0) NOTE(tally, enqueue_kernel(QUEUE, AFTERWARDS, ndrange_1D(2 * side, side), count, 4u));

// == preferred_multiple
    void (^count)(void) = ^{ atomic_inc(out); };
    uint size = get_kernel_preferred_work_group_size_multiple(count);
    uint side = min(min(size, widest), get_kernel_work_group_size(count));
    *out = x - 4 * side + (side == 0);
    if (side > 0) NOTE(tally, enqueue_kernel(QUEUE, AFTERWARDS, ndrange_1D(4 * side, side), count));

// == sub_group_queries
    void (^answer)(void) = ^{
        if (get_global_id(0) == 0) *out += 1000 * get_num_sub_groups() + get_max_sub_group_size();
    };
    uint side = min(min(y % 100 + 1, widest), get_kernel_work_group_size(answer));
    ndrange_t range = ndrange_1D(2 * side, side);
    *out = x - 1000 * get_kernel_sub_group_count_for_ndrange(range, answer) -
           get_kernel_max_sub_group_size_for_ndrange(range, answer);
    NOTE(tally, enqueue_kernel(QUEUE, AFTERWARDS, range, answer));

// == valid_events
    clk_event_t event;
    *out = x;
    if (NOTE(tally, enqueue_kernel(QUEUE, AT_ONCE, ONE, 0, NULL, &event, ^{}))) {
        *out += is_valid_event(event);
        retain_event(event);
        release_event(event);
        *out += 4 * is_valid_event(event);
        release_event(event);
    }

// == null_event
    clk_event_t none = CLK_NULL_EVENT;
    *out = x + is_valid_event(none);

// == most_events
    // Each round needs the room that the last one gave back.
    *out = x;
    for (uint round = 0; round < 3 && get_global_id(0) == 0; round++) {
        clk_event_t events[1024];
        uint made = 0;
        for (; made < 1024; made++) {
            events[made] = create_user_event();
            if (!NOTE(tally, is_valid_event(events[made]) ? CLK_SUCCESS : CLK_ENQUEUE_FAILURE)) break;
        }
        for (uint i = 0; i < made; i++) {
            set_user_event_status(events[i], CL_COMPLETE);
            release_event(events[i]);
        }
    }
