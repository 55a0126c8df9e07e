// A barrier is legal wherever all items of a group reach it together, or none does.

// == local_space.argument
    shared[me] = in[me] + in[n + me] + in[2 * n + me] + in[3 * n + me];
    for (uint left = n; left > 1;) {
        uint kept = (left + 1) / 2;
        SYNC;
        if (me + kept < left) shared[me] += shared[me + kept];
        left = kept;
    }
    if (me == 0) *out = *shared;

// == local_space.kernel_scope
    local uint sums[MOST], mirrored[MOST];
    mirrored[n - 1 - me] = in[me];
    sums[me] = 0;
    for (uint i = me; i < 4 * n; i += n) sums[me] += in[i];
    for (uint reach = 1; reach < n; reach *= 2) {
        SYNC;
        uint at = 2 * reach * me;
        if (at + reach < n) sums[at] += sums[at + reach];
    }
    SYNC;
    if (me == n - 1) *out = *sums;
    out[1 + me] = mirrored[me];

// == local_space.mixed
    local uchar bytes[MOST + 1];
    local uint single;
    local struct { ushort low; uint word; } records[MOST];
    bytes[me] = in[me], records[me].word = in[n + me], records[me].low = in[2 * n + me];
    shared[3 * n + me] = in[3 * n + me];
    if (me == n - 1) single = in[0];
    SYNC;
    uint next = (me + 1) % n;
    out[me] = bytes[next] ^ single, out[n + me] = records[next].word ^ single;
    out[2 * n + me] = records[next].low ^ single, out[3 * n + me] = shared[3 * n + next] ^ single;

// == barrier.global
    for (uint i = me; i < 4 * n; i += n) scratch[i] = in[i];
    for (uint left = 4 * n; left > 1; left -= left / 2) {
        BARRIER(CLK_GLOBAL_MEM_FENCE);
        for (uint i = me; i < left / 2; i += n) scratch[i] += scratch[left - 1 - i];
    }
    if (me == 0) *out = *scratch;

// == barrier.both
    // Nobody reads what these write until a barrier with flags has followed.
    shared[me] = in[me] & 0xffff, scratch[me] = in[me] & ~0xffff;
    BARRIER(0);
    BARRIER(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    uint next = (me + 1) % n, held = 3 * in[me] + shared[next] + scratch[next];
    shared[n + me] = held;
    BARRIER(CLK_LOCAL_MEM_FENCE);
    out[me] = 3 * held + shared[n + next];

// == barrier.fences
    shared[me] = in[me];
    write_mem_fence(CLK_LOCAL_MEM_FENCE);
    scratch[me] = shared[me];
    mem_fence(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    SYNC;
    uint neighbour = shared[(me + 1) % n];
    read_mem_fence(CLK_GLOBAL_MEM_FENCE);
    out[me] = 3 * scratch[me] + neighbour;

// == barrier.in_loop
    uint held = in[me], left = in[0] % 4;
    do { PASS(held); } while (left--);
    out[me] = held;

// == barrier.in_nested_loops
    uint held = in[me];
    for (uint outer = 0; outer < 3; outer++) {
        for (uint inner = 0; inner < in[0] % 3; inner++) { PASS(held); }
        PASS(held);
    }
    out[me] = held;

// == barrier.in_branches
    uint held = in[me];
    if (in[0] % 2) { PASS(held); }
    switch (in[1] % 3) {
        case 2: PASS(held);
        case 1: PASS(held);
    }
    out[me] = held;

// == barrier.in_function
uint OWN(pass)(local uint *shared, uint me, uint n, uint held) {
    PASS(held);
    return held;
}
uint OWN(pass_often)(local uint *shared, uint me, uint n, uint held, uint times) {
    while (times--) held = OWN(pass)(shared, me, n, held);
    return held;
}
// --
    uint held = OWN(pass)(shared, me, n, in[me]);
    out[me] = OWN(pass_often)(shared, me, n, held, 1 + in[0] % 3);

// == barrier.break_and_continue
    uint held = in[me];
    for (uint round = 0;; round++) {
        if (round == 2 + in[1] % 5) break;
        if (!(in[0] >> round & 1)) continue;
        PASS(held);
    }
    out[me] = held;

// == barrier.group_returns
    uint held = out[me] = in[me];
    if (in[0] % 3 == 0) return;
    PASS(held);
    out[me] = held;
    if (in[0] % 3 == 1) return;
    PASS(held);
    out[me] = held;

// == barrier.until_all_agree
    local uint busy;
    uint left = in[me] % 9, rounds = 0;
    while (true) {
        if (me == 0) busy = 0;
        SYNC;
        if (left) left--, atomic_or(&busy, 1);
        SYNC;
        if (!busy) break;
        rounds++;
        SYNC;
    }
    out[me] = rounds;

// == barrier.private_values
    uint row[4], held = in[me];
    for (uint i = 0; i < 4; i++) row[i] = in[i * n + me];
    uint *chosen = row + 3;
    uint3 vector = (uint3)(row[0], row[1], row[2]);
    ushort odd = 300;
    if (held % 2) odd = (uchar)row[1];
    PASS(held);
    vector = vector.yzx;
    PASS(held);
    out[me] = row[held % 4], out[n + me] = odd, out[2 * n + me] = vector.z ^ *chosen;

// == barrier.after_uneven_loops
    uint held = 0;
    for (uint row = 0; row <= me % 4; row++) held += in[row * n + me];
    PASS(held);
    out[me] = held;

// == barrier.same_count_by_item
    // The bounds differ between items, and the number of turns does not.
    uint held = in[me];
    for (uint i = me; i < 3 * n; i += n) { PASS(held); }
    out[me] = held;

// == barrier.same_branch_by_item
    // The conditions depend on the item, and come out the same for all.
    uint held = in[me];
    if (me < n + never) { PASS(held); }
    if (me * never > held) { PASS(held); }
    out[me] = held;

// == barrier.unreached.in_uneven_loop
    shared[me] = 0;
    SYNC;
    uint row = 0;
    while (row <= me % 4) {
        shared[me] += in[row++ * n + me];
        if (never) SYNC;
    }
    out[me] = shared[me];

// == barrier.unreached.in_uneven_branch
    uint held = in[me];
    if (held % 2) {
        held /= 2;
        if (never) SYNC;
        held += 7;
    } else {
        held = ~held;
    }
    out[me] = held;

// == barrier.unreached.after_early_return
    out[me] = in[me];
    if (me % 2 == 0) return;
    for (uint i = 0; i < never; i++) SYNC;
    out[me] >>= 1;

// == barrier.guarded.one_loop
    uint p = in[0] % 3, q = in[1] % 3;
    out[me] = in[me];
    for (uint turn = 0; turn < 3; turn++) {
        out[me] *= 3;
        GUARDS
        out[me] += 7;
    }
    if (p) SYNC;

// == barrier.guarded.two_loops
    uint p = in[0] % 3, q = in[1] % 3;
    volatile global uint *tally = out + me;
    *tally = in[me];
    for (uint outer = 0; outer < 2; outer++)
        for (uint inner = 0; inner < 2; inner++) {
            *tally *= 3;
            GUARDS
            *tally += 7;
        }
    if (p) SYNC;

// == barrier.guarded.three_loops
    uint p = in[0] % 3, q = in[1] % 3;
    out[me] = in[me];
    for (uint outer = 0; outer < 2; outer++)
        for (uint middle = 0; middle <= in[2] % 2; middle++) {
            // Signed, so that a step that is made twice gives a wrong tally and no endless loop.
            int left = in[3] % 3;
            do {
                out[me] *= 3;
                GUARDS
                out[me] += 7;
            } while (left-- > 0);
        }

// == barrier.order.load_store
    // A narrowed load, a neighbour's and a uniform one: each tempts a compiler to load again.
    WORDS[me] = in[me];
    BARRIER(FLAG);
    uchar own = WORDS[me];
    uint next = WORDS[(me + 1) % n], first = WORDS[0];
    BARRIER(FLAG);
    WORDS[me] = in[n + me];
    out[me] = own, out[n + me] = next, out[2 * n + me] = first;

// == barrier.order.store_load
    WORDS[me] = in[me];
    BARRIER(FLAG);
    WORDS[(me + 1) % n] ^= in[n + me];
    BARRIER(FLAG);
    out[me] = WORDS[me];

// == barrier.order.load_load
    SPACE const uint *next = WORDS + (me + 1) % n;
    WORDS[me] = in[me];
    BARRIER(FLAG);
    uint before = *next;
    BARRIER(FLAG);
    WORDS[me] = in[n + me];
    BARRIER(FLAG);
    uint after = *next;
    out[me] = before, out[n + me] = after;

// == barrier.order.store_store
    uint first = in[me], second = in[n + me];
    WORDS[me] = first;
    BARRIER(FLAG);
    out[me] = WORDS[(me + 1) % n];
    BARRIER(FLAG);
    WORDS[me] = second;
    BARRIER(FLAG);
    out[n + me] = WORDS[(me + 1) % n];

// == barrier.order.in_loop
    uint total = 0;
    for (uint turn = 0; turn <= in[0] % 4; turn++) {
        if (me == n - 1) *WORDS = in[turn];
        BARRIER(FLAG);
        total += *WORDS;
        BARRIER(FLAG);
    }
    out[me] = total;
