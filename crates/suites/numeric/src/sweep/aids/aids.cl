// Integers only, and built apart from the operation under test. The host audits each kernel.

// Fills the input with consecutive bit patterns, and the output with poison.
kernel void prepare(global uint4 *in, uint in_len, uint first, global uint4 *out, uint out_len) {
    uint place = get_global_id(0);
    if (place < in_len) in[place] = first + 4 * place + (uint4)(0, 1, 2, 3);
    if (place < out_len) out[place] = 0xA5A5A5A5;
}

// Spoils one value, or puts it back. A copy command would do, but a bug in that would then fail every sweep.
kernel void plant(global uchar *out, uint start, uint size, global uchar *saved, uint2 bits, uint puts_back) {
    for (uint k = 0; k < size; k++) {
        if (!puts_back) saved[k] = out[start + k];
        out[start + k] = puts_back ? saved[k] : (k < 4 ? bits.x : bits.y) >> 8 * (k % 4);
    }
}

// For each form, sums up the words that differ from the first form's: how many, where, and what.
kernel void compare(global uint *sums, global const uint *out, uint stride, uint forms) {
    uint place = get_global_id(0), first = out[place];
    for (uint form = 1; form < forms; form++) {
        uint other = out[form * stride + place];
        if (other == first) continue;
        atomic_inc(sums + 3 * form);
        atomic_add(sums + 3 * form + 1, place);
        atomic_add(sums + 3 * form + 2, other);
    }
}

// Four words for each piece of the results, of which each work-item takes one column.
kernel void digest(global uint *sums, global const uint *out, uint words) {
    const uint factors[4] = {FACTORS};
    uint piece = get_global_id(0) / COLUMNS, column = get_global_id(0) % COLUMNS, state[4];
    uint place = piece * (4 * COLUMNS * STEPS) + column;
    for (int k = 0; k < 4; k++) state[k] = factors[k] + column;
    for (int step = 0; step < STEPS; step++) {
        for (int k = 0; k < 4; k++, place += COLUMNS) state[k] ^= place < words ? out[place] : 0;
        for (int k = 0; k < 8; k++)
            state[k % 4] = (state[k % 4] ^ state[k % 4] >> 15) * factors[k % 4] + state[(k + 3) % 4];
    }
    for (int k = 0; k < 4; k++) atomic_xor(sums + 4 * piece + k, state[k]);
}
