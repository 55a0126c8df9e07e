// A read at every combination of three lists of coordinates, which lie end to end in `lists`.
// A job is: the lengths of the first two lists, where the lists start, where the results start,
// and a mipmap level.
#define READER(name, type, more, read)                                                         \
    kernel void name(ACCESS IMAGE image, global const type *lists, global uint4 *results,      \
                     uint8 job, more)                                                          \
    {                                                                                          \
        SAMPLERS                                                                               \
        uint x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);                 \
        if (x >= job.s0)                                                                       \
            return;                                                                            \
        lists += job.s2;                                                                       \
        type##4 at = (type##4)(lists[x], lists[job.s0 + y], lists[job.s0 + job.s1 + z], 0);    \
        results[job.s3 + (z * job.s1 + y) * job.s0 + x] = RESULT(read);                        \
    }

// Those that a kernel declares for itself.
#define SAMPLERS

#if LEVELS
#define WITH(sampler) READ(image, sampler, AT(at), (float)job.s4)
#else
#define WITH(sampler) READ(image, sampler, AT(at))
#endif
