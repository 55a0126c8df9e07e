typedef struct {
    int whole;
    float real;
} OWN(pair);

kernel void OWN(transfer)(global const OWN(pair) *src, global OWN(pair) *dst) {
    for (size_t i = LANES * get_global_id(0); i < LANES * (get_global_id(0) + 1); i++) {
        dst[i].whole = src[i].whole;
        dst[i].real = src[i].real;
    }
}
