kernel void nothing(void) {}

#define IS_FIRST(d) (get_global_id(d) == get_global_offset(d))

kernel void store(global uint *out, uint value) {
    if (IS_FIRST(0) && IS_FIRST(1) && IS_FIRST(2)) *out = value;
}

kernel void add(global const uint *in, global uint *out, uint addend) {
    out[get_global_id(0)] = in[get_global_id(0)] + addend;
}

kernel void count_items(global uint *out) {
    for (uint d = 0; d < 3; d++) out[d] = get_global_size(d), out[3 + d] = get_local_size(d);
    out[6] = get_work_dim();
    out[7] = get_global_id(0);
    atomic_inc(out + 8);
}

kernel void find_nulls(global uint *out, global const uint *first, constant uint *second) {
    out[0] = first == 0;
    out[1] = second == 0;
}

typedef struct {
    uint left, right;
} pair_t;

constant uint weights[3] = {3, 1021, 65537};

kernel void mix_spaces(constant uint *first, constant uint *second, global const pair_t *pairs, global uint *out) {
    size_t i = get_global_id(0);
    bool is_odd = first[i] & 1;
    out[i] = (first[i] ^ second[i]) * weights[i % 3] + (is_odd ? pairs[i].left : pairs[i].right);
}

typedef struct {
    uchar a;
    uint b;
    ushort c[3];
    uint4 d;
    uchar e;
} padded_t;

kernel void unpack(uchar before, padded_t s, ushort after, global uint *out) {
    out[0] = before, out[1] = s.a, out[2] = s.b, out[3] = s.c[0], out[4] = s.c[1], out[5] = s.c[2];
    vstore4(s.d, 0, out + 6);
    out[10] = s.e, out[11] = after;
}

/* Each of the next three reverses its groups through local memory. */
#define ME get_local_id(0)
#define OPPOSITE (get_local_size(0) - 1 - ME)

kernel void reverse_declared(global const uint *in, global uint *out) {
    local uint words[32];
    words[ME] = in[get_global_id(0)], words[16 + ME] = ~in[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = words[OPPOSITE] & ~words[16 + OPPOSITE];
}

kernel void reverse_given(global const uint *in, global uint *out, local uchar *low, local uint *high) {
    low[ME] = in[get_global_id(0)], high[ME] = in[get_global_id(0)] >> 8;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = high[OPPOSITE] << 8 | low[OPPOSITE];
}

kernel void reverse_both(global const uint *in, global uint *out, local uchar *low, local uint *high) {
    local uint words[32];
    words[ME] = in[get_global_id(0)], words[16 + ME] = ~in[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    low[ME] = words[OPPOSITE], high[ME] = ~words[16 + OPPOSITE] >> 8;
    barrier(CLK_LOCAL_MEM_FENCE);
    words[ME] = high[OPPOSITE] << 8 | low[OPPOSITE];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = words[OPPOSITE];
}

kernel void ignore_local(global uint *out, local uint *unused) { *out = 1; }

kernel void keep_private(global uint *out) {
    volatile uint words[16];
    for (uint i = 0; i < 16; i++) words[i] = i;
    *out = words[*out % 16];
}

kernel void gather(int whole, float real, pair_t pair, local uint *scratch, global const uint *in, global uint *out) {
    scratch[31] = *in;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[0] = whole, out[1] = as_uint(real), out[2] = pair.left, out[3] = pair.right, out[4] = scratch[31];
}

#ifdef cl_khr_fp64
kernel void keep_double(double value, global double *out) { *out = value; }
#endif
