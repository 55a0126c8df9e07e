READER(read_float, float, sampler_t sampler, WITH(sampler))
#if !LEVELS
READER(read_int, int, sampler_t sampler, WITH(sampler))
#endif
