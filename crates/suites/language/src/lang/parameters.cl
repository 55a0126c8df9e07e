kernel void OWN(echo)(global T *lanes, global float *floats, global uchar *bytes
    , uchar byte$, TYPE$ value$
) {
    *bytes++ = byte$;
    *lanes++ = value, *floats++ = value;
    vstore@(value@, 0, lanes), vstore@(convert_float@(value@), 0, floats), lanes += @, floats += @;
}
