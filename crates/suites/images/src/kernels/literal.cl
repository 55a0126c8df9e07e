// Samplers in the program's text, in both scopes and both spellings. A kernel may read an image
// with only one kind of coordinates.
#define PLAIN(addressing) (CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_##addressing | FILTER)
#define NORMALIZED(addressing) (CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_##addressing | FILTER)

constant sampler_t plain_none = PLAIN(NONE);
const sampler_t plain_clamp = PLAIN(CLAMP);
const sampler_t normalized_edge = NORMALIZED(CLAMP_TO_EDGE);
constant sampler_t normalized_repeat = NORMALIZED(REPEAT);

#undef SAMPLERS
#define SAMPLERS const sampler_t plain_edge = PLAIN(CLAMP_TO_EDGE);
#define ANY_PLAIN (mode == 0 ? WITH(plain_none) : mode == 1 ? WITH(plain_edge) : WITH(plain_clamp))
READER(read_float, float, int mode, ANY_PLAIN)
#if NEAREST
READER(read_int, int, int mode, ANY_PLAIN)
#endif

#undef SAMPLERS
#define SAMPLERS const sampler_t none = NORMALIZED(NONE), clamped = NORMALIZED(CLAMP); \
                 const sampler_t mirrored = NORMALIZED(MIRRORED_REPEAT);
READER(read_normalized, float, int mode,
       (mode == 0 ? WITH(none) : mode == 1 ? WITH(normalized_edge) : mode == 2 ? WITH(clamped)
        : mode == 3 ? WITH(normalized_repeat) : WITH(mirrored)))
