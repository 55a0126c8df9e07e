// The place of a work-item among all, from its coordinates. One that is outside the range gets the
// spare place at the end. `size.w` is the number of dimensions.
uint OWN(place)(uint3 at, uint4 size) {
    if (at.x >= size.x || at.y >= size.y || at.z >= size.z)
        return size.x * size.y * size.z;
    return (at.z * size.y + at.y) * size.x + at.x;
}

// A function in each dimension of the launch, and `otherwise` in the rest.
#define EACH(function, otherwise) (uint3)((uint)function(0), \
    size.w > 1 ? (uint)function(1) : otherwise, size.w > 2 ? (uint)function(2) : otherwise)

// Each work-item first says how large whole groups are, since the driver may have chosen that.
ATTRIBUTE kernel void OWN(probe)(global ANSWER *answers, uint4 offset, uint4 size,
                                 global const uint *indices, global uint *words,
                                 local ushort *shared) {
    uint3 at = EACH(get_global_id, 0u) - offset.xyz;
    uint place = OWN(place)(at, size);
    global ANSWER *out = answers + (size_t)place * COLUMNS;
    uint3 whole = EACH(WHOLE_GROUP_SIZE, 1u);
    *out++ = whole.x;
    *out++ = whole.y;
    *out++ = whole.z;

#if defined(QUESTIONS)
    QUESTIONS
#else
    uint3 id = EACH(get_local_id, 0u), sides = EACH(get_local_size, 1u);
    uint rank = (id.z * sides.y + id.y) * sides.x + id.x, count = sides.x * sides.y * sides.z;
#endif

#if defined(BARRIERS)
    shared[rank] = place;
    barrier(CLK_LOCAL_MEM_FENCE);
    *out++ = shared[(rank + 1) % count];
    words[place] = place + 1;
    barrier(CLK_GLOBAL_MEM_FENCE);
    *out++ = words[OWN(place)(at - id + (sides - 1 - id), size)];
#endif

#if defined(ATOMICS)
    local uint members, sum;
    if (rank == 0) {
        members = 0;
        sum = 0;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_inc(&members);
    atomic_add(&sum, place);
    atomic_add(&words[place], place + 1);
    atomic_inc(&words[size.x * size.y * size.z]);
    barrier(CLK_LOCAL_MEM_FENCE);
    *out++ = members;
    *out++ = sum;
#endif
}

#undef EACH
