#define WHOLE READ()
#define HILO (halves = READ_HILO(), upsample(halves.hi, halves.lo))

// Each round samples the clock seven times with nothing between, and then works for a while.
kernel void OWN(sample)(global ulong *samples, volatile global uint *work) {
    size_t item = get_global_id(0);
    for (uint turn = 0; turn < ROUNDS; turn++) {
        uint2 halves;
        ulong a = WHOLE, b = HILO, c = WHOLE, d = HILO, e = HILO, f = WHOLE, g = WHOLE;
        global ulong *own = samples + 7 * (item * ROUNDS + turn);
        own[0] = a, own[1] = b, own[2] = c, own[3] = d, own[4] = e, own[5] = f, own[6] = g;
        for (uint count = 0; count < STEPS; count++) work[item] = 3 * work[item] + 1;
    }
}
