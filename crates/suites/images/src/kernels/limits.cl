// EACH(F) is F(name) for so many different names. BITn is what that count has in its bit n.
#define X1(F, n) F(n)
#define X2(F, n) X1(F, n##0) X1(F, n##1)
#define X4(F, n) X2(F, n##0) X2(F, n##1)
#define X8(F, n) X4(F, n##0) X4(F, n##1)
#define X16(F, n) X8(F, n##0) X8(F, n##1)
#define X32(F, n) X16(F, n##0) X16(F, n##1)
#define X64(F, n) X32(F, n##0) X32(F, n##1)
#define X128(F, n) X64(F, n##0) X64(F, n##1)
#define X256(F, n) X128(F, n##0) X128(F, n##1)
#define X512(F, n) X256(F, n##0) X256(F, n##1)
#define X0(F, n)
#define PASTE(run) X##run
#define RUN(bit, F) PASTE(bit)(F, a)
#define EACH(F) RUN(BIT0, F) RUN(BIT1, F) RUN(BIT2, F) RUN(BIT3, F) RUN(BIT4, F) \
                RUN(BIT5, F) RUN(BIT6, F) RUN(BIT7, F) RUN(BIT8, F) RUN(BIT9, F)

constant sampler_t nearest = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;

#if READ_ONLY
#define PARAMETER(name) , read_only image2d_t name
#define USE(name) results[n++] = read_imagef(name, nearest, (int2)(1, 0));
#elif WRITE_ONLY
#define PARAMETER(name) , write_only image2d_t name
#define USE(name) write_imagef(name, (int2)(1, 0), (float4)(0, 1, 2, 3) + (float)(4 * n++));
#elif READ_WRITE
#define PARAMETER(name) , read_write image2d_t name
#define USE(name) write_imagef(name, (int2)(1, 0), read_imagef(name, (int2)(0, 0)) + results[n++]);
#else
#define FIRST , read_only image2d_t image
#define PARAMETER(name) , sampler_t name
#define USE(name) results[n++] = read_imagef(image, name, (float2)(1.375f, 0.5f));
#endif
#ifndef FIRST
#define FIRST
#endif

#if WRITE_ONLY
// Images take all the room, so the first has a name, and EACH has one less.
kernel void many(write_only image2d_t first EACH(PARAMETER))
{
    int n = 0;
    USE(first)
    EACH(USE)
}
#else
kernel void many(global float4 *results FIRST EACH(PARAMETER))
{
    int n = 0;
    EACH(USE)
}
#endif
