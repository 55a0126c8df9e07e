typedef struct { uint first; uint second; } Pair;

// Copies a texel, found with the sampler beyond the right edge, and hands back the other arguments.
kernel void OWN(every_kind)(read_only image2d_t from, sampler_t sampler, write_only image2d_t to,
                            uint number, float fraction, Pair pair, local uint *scratch, global uint *out)
{
    scratch[0] = number;
    write_imageui(to, (int2)(0, 0), read_imageui(from, sampler, (int2)(9, 0)));
    vstore4((uint4)(scratch[0], as_uint(fraction), pair.first, pair.second), 0, out);
}
