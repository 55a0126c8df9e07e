typedef struct {
    int whole;
    float real;
} OWN(pair);

kernel void OWN(transfer)(global const OWN(pair) *from, global OWN(pair) *to) {
    for (size_t i = LANES * get_global_id(0); i < LANES * (get_global_id(0) + 1); i++) {
        to[i].whole = from[i].whole;
        to[i].real = from[i].real;
    }
}
