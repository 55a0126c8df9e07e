kernel void OWN(probe)(global int *out) {
#if FEATURE
    *out = FEATURE;
#else
    *out = 0;
#endif
}
