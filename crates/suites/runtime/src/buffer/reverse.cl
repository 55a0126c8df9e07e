// Stores the elements of `in` in reverse order, as vectors of `width`.
#if KIND == 1
#define MOVE(n) vstore_half##n(vload_half##n(from, in), to, out)
#else
#define PASTED(type, n) type##n
#define VECTOR(type, n) PASTED(type, n)
#define MOVE(n) ((global VECTOR(T, n) *)out)[to] = ((SPACE VECTOR(T, n) *)in)[from]
#endif

#if KIND == 2
typedef struct { int whole; float real; } T;
#endif

kernel void OWN(reverse)(SPACE T *in, global T *out, uint width) {
    size_t to = get_global_id(0), from = get_global_size(0) - 1 - to;
#if KIND == 1
    if (width == 1) vstore_half(vload_half(from, in), to, out);
#else
    if (width == 1) out[to] = in[from];
#endif
#if KIND != 2
    if (width == 2) MOVE(2);
    if (width == 4) MOVE(4);
    if (width == 8) MOVE(8);
    if (width == 16) MOVE(16);
#endif
}

#undef MOVE
#undef VECTOR
#undef PASTED
