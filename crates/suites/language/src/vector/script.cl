// Each work-item has a block of each buffer, in which IN and OUT name a place.
kernel void OWN(script)(global const uchar *restrict inputs, uint input_bytes,
                        global uchar *restrict outputs, uint output_bytes) {
    size_t item = get_global_id(0);
    global const uchar *in = inputs + item * input_bytes;
    global uchar *out = outputs + item * output_bytes;

STATEMENTS
}
