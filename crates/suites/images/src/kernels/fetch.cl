READER(read_int, int, int unused, READ(image, AT(at)))

#if COMPARES
// Marks each texel that reads differently with a sampler. A 1D image buffer takes none, so a 1D
// image with the same texels stands in for it.
kernel void compare(read_only IMAGE image, sampler_t sampler, int2 size, global uchar *differs
#if HAS_TWIN
                    , read_only image1d_t twin
#else
#define twin image
#endif
)
{
    int4 at = (int4)(get_global_id(0), get_global_id(1), get_global_id(2), 0);
    if (at.x >= size.x)
        return;
    uint4 fetched = RESULT(READ(image, AT(at))), sampled = RESULT(READ(twin, sampler, AT(at)));
    differs[(at.z * size.y + at.y) * size.x + at.x] = any(fetched != sampled);
}
#endif
