kernel void OWN(scalars)(global T *out, global const T *x, global const T *y) {
    size_t i = get_global_id(0);
    out[i] = x[i] / y[i];
}

kernel void OWN(vectors)(global VECTOR *out, global const VECTOR *x, global const VECTOR *y) {
    size_t i = get_global_id(0);
    out[i] = x[i] / y[i];
}
