// Colours repeat along the rows, taken end to end. One launch leaves gaps, and another fills them.
// A job is: the width, the height, the number of colours, whether to write the gaps, and a level.
kernel void store(ACCESS IMAGE image, global const uint4 *colours, uint8 job)
{
    int4 at = (int4)(get_global_id(0), get_global_id(1), get_global_id(2), 0);
    uint n = ((at.z * job.s1 + at.y) * job.s0 + at.x) % job.s2;
    if (at.x >= job.s0 || (n % GAP == GAP - 1) != job.s3)
        return;
#if LEVELS
    WRITE(image, AT(at), (int)job.s4, COLOUR(colours[n]));
#else
    WRITE(image, AT(at), COLOUR(colours[n]));
#endif
}
