// Multisample images, for a compiler that has none. Such an image is a 2D array image, whose layers
// are the samples of each layer in turn. There are (2 * layers - 1) * samples of them, and samples
// is a power of two, so the one number gives both.
#ifndef cl_khr_gl_msaa_sharing
#define cl_khr_gl_msaa_sharing 1
#define cl_khr_gl_depth_images 1
#pragma clang diagnostic ignored "-Wignored-pragmas"

// The alignment does nothing but tell such a parameter from an ordinary array.
#define CLPROOF_MARK __attribute__((aligned(256)))
#define image2d_msaa_t image2d_array_t CLPROOF_MARK
#define image2d_array_msaa_t image2d_array_t CLPROOF_MARK
#define image2d_msaa_depth_t image2d_array_depth_t CLPROOF_MARK
#define image2d_array_msaa_depth_t image2d_array_depth_t CLPROOF_MARK

#define CLPROOF_SAMPLES(size) ((size) & -(size))
#define get_image_num_samples(image) ((int)CLPROOF_SAMPLES((get_image_array_size)(image)))

#define CLPROOF_READ(texel, read, type)                                                         \
    __attribute__((overloadable, unused)) static texel read(type image, int4 at, int sample) {  \
        return read(image, (int4)(at.xy, at.z * get_image_num_samples(image) + sample, 0));     \
    }                                                                                           \
    __attribute__((overloadable, unused)) static texel read(type image, int2 at, int sample) {  \
        return read(image, (int4)(at, sample, 0));                                              \
    }
CLPROOF_READ(float4, read_imagef, image2d_array_t)
CLPROOF_READ(int4, read_imagei, image2d_array_t)
CLPROOF_READ(uint4, read_imageui, image2d_array_t)
CLPROOF_READ(float, read_imagef, image2d_array_depth_t)

#define CLPROOF_LAYERS(size) (((size) / CLPROOF_SAMPLES(size) + 1) / 2)
#define get_image_array_size(image) \
    (__alignof__(image) == 256 ? CLPROOF_LAYERS(get_image_array_size(image)) : get_image_array_size(image))
#endif
#line 1
