// Stores the elements of `in` in reverse order, as vectors of `width`. Every eighth element of `out`
// is a constant instead.
#define PASTED(type, n) type##n
#define VECTOR(type, n) PASTED(type, n)
#if KIND == 1
#define MOVE(n) vstore_half##n(is_constant ? (float##n)(CONSTANT) : vload_half##n(from, in), to, out)
#else
#define MOVE(n) \
    if (is_constant) ((global VECTOR(T, n) *)out)[to] = CONSTANT; \
    else ((global VECTOR(T, n) *)out)[to] = ((SPACE VECTOR(T, n) *)in)[from]
#endif

#if KIND == 2
typedef struct { int whole; float real; } T;
#endif

kernel void OWN(reverse)(SPACE T *in, global T *out, uint width) {
    size_t to = get_global_id(0), from = get_global_size(0) - 1 - to;
    bool is_constant = to % 8 == 3;
#if KIND == 2
    if (is_constant) {
        out[to].whole = -5;
        out[to].real = CONSTANT;
    } else if (to % 2) {
        out[to].whole = in[from].whole;
        out[to].real = in[from].real;
    } else {
        out[to] = in[from];
    }
#else
    if (width == 1) { MOVE(); }
    if (width == 2) { MOVE(2); }
    if (width == 4) { MOVE(4); }
    if (width == 8) { MOVE(8); }
    if (width == 16) { MOVE(16); }
#endif
}

#undef MOVE
#undef VECTOR
#undef PASTED
