// Each works for any size of group. Floats hold small integers, so that their sums are exact.

// == everyday.reduce.extremes
    local float lows[MOST], highs[MOST];
    float low = MAXFLOAT, high = -MAXFLOAT;
    for (uint i = get_local_id(0); i < n + n / 2; i += get_local_size(0)) {
        float value = as_int(in[i]) >> 12;
        low = min(low, value), high = max(high, value);
    }
    lows[get_local_id(0)] = low, highs[get_local_id(0)] = high;
    SYNC;
    for (uint reach = 1; reach < get_local_size(0); reach *= 2) {
        size_t at = get_local_id(0);
        if (at % (2 * reach) == 0 && at + reach < get_local_size(0)) {
            lows[at] = min(lows[at], lows[at + reach]);
            highs[at] = max(highs[at], highs[at + reach]);
        }
        SYNC;
    }
    if (get_local_id(0) == 0) out[0] = as_uint(lows[0]), out[1] = as_uint(highs[0]);

// == everyday.reduce.bounds
    local float least[MOST], greatest[MOST];
    float2 own = (float2)(MAXFLOAT, -MAXFLOAT);
    for (uint i = get_local_id(0); i < n + n / 2; i += get_local_size(0)) {
        float value = as_int(in[i]) >> 12;
        own = (float2)(fmin(own.x, value), fmax(own.y, value));
    }
    least[get_local_id(0)] = own.x, greatest[get_local_id(0)] = own.y;
    SYNC;
    for (uint reach = 1; reach < get_local_size(0); reach *= 2) {
        size_t at = get_local_id(0);
        if (at % (2 * reach) == 0 && at + reach < get_local_size(0)) {
            least[at] = min(least[at], least[at + reach]);
            greatest[at] = max(greatest[at], greatest[at + reach]);
        }
        SYNC;
    }
    if (get_local_id(0) == 0) vstore2(as_uint2((float2)(*least, *greatest)), 0, out);

// == everyday.reduce.halving
    local float sums[MOST];
    float sum = 0;
    for (uint i = me; i < 4 * n; i += n) sum += in[i] % 1000;
    sums[me] = sum;
    SYNC;
    for (uint reach = 1u << (31 - clz(n)); reach; reach >>= 1) {
        if (me < reach && me + reach < n) sums[me] += sums[me + reach];
        SYNC;
    }
    if (me == 0) *out = *sums;

// == everyday.reduce.place_of_least
    local uchar values[MOST];
    local ushort places[MOST];
    values[me] = in[me] % 32, places[me] = me;
    for (uint reach = 1; reach < n; reach *= 2) {
        SYNC;
        if ((me & (2 * reach - 1)) == 0 && me + reach < n && values[me + reach] < values[me])
            values[me] = values[me + reach], places[me] = places[me + reach];
    }
    if (me == 0) out[0] = values[0], out[1] = places[0];

// == everyday.reduce.moments
    local uint sums[MOST], odd[MOST];
    local uint *squares = shared, *parity = shared + n;
    sums[me] = parity[me] = in[me], squares[me] = in[me] * in[me], odd[me] = in[me] % 2;
    SYNC;
    for (uint reach = 1; reach < n; reach *= 2) {
        if (me % (2 * reach) == 0 && me + reach < n) {
            sums[me] += sums[me + reach], squares[me] += squares[me + reach];
            odd[me] += odd[me + reach], parity[me] ^= parity[me + reach];
        }
        SYNC;
    }
    if (me == n / 2) vstore4((uint4)(*sums, *squares, *odd, *parity), 0, out);

// == everyday.scan.doubling
    shared[me] = in[me];
    for (uint reach = 1; reach < n; reach *= 2) {
        SYNC;
        uint earlier = me >= reach ? shared[me - reach] : 0;
        SYNC;
        shared[me] += earlier;
    }
    out[me] = shared[me];

// == everyday.scan.two_buffers
    local uint *from = shared, *to = shared + n;
    from[me] = in[me];
    SYNC;
    for (uint reach = 1; reach < n; reach *= 2) {
        if (me >= reach) to[me] = max(from[me], from[me - reach]);
        else to[me] = from[me];
        local uint *written = to;
        to = from, from = written;
        SYNC;
    }
    out[me] = from[me];

// == everyday.scan.up_and_down
    uint count = 1u << (31 - clz(2 * n));
    for (uint i = me; i < count; i += n) shared[i] = in[i];
    for (uint reach = 1; reach < count; reach *= 2) {
        SYNC;
        uint at = 2 * reach * (me + 1) - 1;
        if (at < count) shared[at] += shared[at - reach];
    }
    if (me == 0) shared[count - 1] = 0;
    for (uint reach = count / 2; reach; reach /= 2) {
        SYNC;
        uint at = 2 * reach * (me + 1) - 1;
        if (at < count) {
            uint left = shared[at - reach];
            shared[at - reach] = shared[at], shared[at] += left;
        }
    }
    SYNC;
    for (uint i = me; i < count; i += n) out[i] = shared[i];

// == everyday.scan.compact
    bool is_kept = in[me] % 3;
    shared[me] = is_kept;
    SYNC;
    if (me == 0)
        for (uint i = 1; i < n; i++) shared[i] += shared[i - 1];
    SYNC;
    if (is_kept) out[shared[me] - 1] = in[me];

// == everyday.tile.transpose
    uint x = get_local_id(0), y = get_local_id(1), width = get_local_size(0), height = get_local_size(1);
    shared[y * (width + 1) + x] = in[me];
    SYNC;
    out[me] = shared[me % height * (width + 1) + me / height];

// == everyday.tile.product
    uint x = get_local_id(0), y = get_local_id(1), width = get_local_size(0);
    uint deep = min(width, (uint)get_local_size(1)), sum = 0;
    local uint left[MOST], right[MOST];
    for (uint start = 0; start < 2 * deep; start += deep) {
        if (x < deep) left[y * deep + x] = in[y * 2 * deep + start + x];
        if (y < deep) right[y * width + x] = in[2 * n + (start + y) * width + x];
        SYNC;
        for (uint k = 0; k < deep; k++) sum += left[y * deep + k] * right[k * width + x];
        SYNC;
    }
    out[me] = sum;

// == everyday.tile.all_pairs
    uint mine = in[me], smaller = 0;
    for (uint tile = 0; tile < 4; tile++) {
        shared[me] = in[tile * n + me];
        SYNC;
        for (uint i = 0; i < n; i++) smaller += shared[i] < mine;
        SYNC;
    }
    out[me] = smaller;

// == everyday.stencil.halo
    local uint line[MOST + 2];
    line[me + 1] = in[me + 1];
    if (me == 0) line[0] = in[0];
    if (me == n - 1) line[n + 1] = in[n + 1];
    SYNC;
    out[me] = line[me] + 5 * line[me + 1] + 9 * line[me + 2];

// == everyday.stencil.relax
    int x = get_local_id(0), y = get_local_id(1), width = get_local_size(0), height = get_local_size(1);
    local uint cells[2][MOST];
    cells[0][me] = in[me] >> 8;
    for (int step = 0; step < 3; step++) {
        SYNC;
        local uint *from = cells[step % 2];
        uint across = from[y * width + max(x - 1, 0)] + from[y * width + min(x + 1, width - 1)];
        uint along = from[y ? me - width : me] + from[y + 1 < height ? me + width : me];
        cells[1 - step % 2][me] = (across + along) / 4;
    }
    out[me] = cells[1][me];

// == everyday.histogram.atomic
    local uint bins[4];
    for (uint bin = me; bin < 4; bin += n) bins[bin] = 0;
    SYNC;
    for (uint i = me; i < 4 * n; i += n) atomic_inc(&bins[in[i] >> 30]);
    SYNC;
    for (uint bin = me; bin < 4; bin += n) out[bin] = bins[bin];

// == everyday.histogram.columns
    // Neighbours count in neighbouring bytes.
    local uchar counts[4][MOST];
    for (uint bin = 0; bin < 4; bin++) counts[bin][me] = 0;
    for (uint i = 4 * me; i < 4 * me + 4; i++) counts[in[i] >> 30][me]++;
    SYNC;
    for (uint bin = me; bin < 4; bin += n) {
        uint count = 0;
        for (uint i = 0; i < n; i++) count += counts[bin][i];
        out[bin] = count;
    }

// == everyday.sort.bitonic
    uint count = 1u << (31 - clz(2 * n));
    for (uint i = me; i < count; i += n) shared[i] = in[i];
    for (uint run = 2; run <= count; run *= 2)
        for (uint reach = run / 2; reach; reach /= 2) {
            SYNC;
            uint at = 2 * me - (me & (reach - 1));
            if (at < count) {
                uint a = shared[at], b = shared[at + reach];
                if ((a > b) == !(at & run)) shared[at] = b, shared[at + reach] = a;
            }
        }
    SYNC;
    for (uint i = me; i < count; i += n) out[i] = shared[i];

// == everyday.sort.odd_even
    vstore2(vload2(me, in), me, shared);
    for (uint phase = 0; phase < 2 * n; phase++) {
        SYNC;
        uint at = 2 * me + phase % 2;
        if (at + 1 == 2 * n) continue;
        uint a = shared[at], b = shared[at + 1];
        shared[at] = min(a, b), shared[at + 1] = max(a, b);
    }
    SYNC;
    vstore2(vload2(me, shared), me, out);

// == everyday.sort.radix
    local uint ones[MOST];
    uint held = in[me];
    for (uint bit = 0; bit < 4; bit++) {
        uint one = ones[me] = held >> bit & 1;
        SYNC;
        uint before = 0, all_ones = 0;
        for (uint i = 0; i < n; i++) before += i < me ? ones[i] : 0, all_ones += ones[i];
        shared[one ? n - all_ones + before : me - before] = held;
        SYNC;
        held = shared[me];
    }
    out[me] = held;
