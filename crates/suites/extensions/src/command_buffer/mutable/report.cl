// Each work-item has four words of its own, at its global ID in a grid of 16 x 8 x 4.
#define CELL ((get_global_id(2) * 8 + get_global_id(1)) * 16 + get_global_id(0))
#define SIZES(d, groups) (get_global_size(d) << 3 | (groups ? get_local_size(d) : 0))
#define PLACES(d, groups) ((groups ? get_num_groups(d) << 4 : 0) | get_global_offset(d))
#define EACH(of, groups) (of(0, groups) << 16 | of(1, groups) << 8 | of(2, groups))

#define REPORT(name, space, groups)                                       \
    kernel void name(global uint *out, space uint *src, uint value) {     \
        out[4 * CELL] = get_work_dim() << 24 | EACH(SIZES, groups);       \
        out[4 * CELL + 1] = EACH(PLACES, groups);                         \
        out[4 * CELL + 2] = value;                                        \
        out[4 * CELL + 3] = src ? src[CELL] : 0;                          \
    }

REPORT(report, global const, true)

// For a launch whose work-groups the driver chooses.
REPORT(report_bare, constant, false)

kernel void nothing(void) {}
