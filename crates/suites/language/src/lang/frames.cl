// The kernels that sections are put into.

// == facts
#define EXPECT(value, expression) *reports++ = (uint)(expression)
FILE_SCOPE
kernel void OWN(facts)(global uint *reports, uint facts, global uint *given) {
    reports += get_global_id(0) * facts;
BODY
}

// == facts with pointers
#define EXPECT(value, expression) *reports++ = (uint)(expression)
FILE_SCOPE
kernel void OWN(facts)(global uint *reports, uint facts, global uint *given
    , local VECTOR($) *in_local$, global const VECTOR($) *in_global$, constant VECTOR($) *in_constant$
) {
    reports += get_global_id(0) * facts;
BODY
}

// == facts of generic pointers
#define EXPECT(value, expression) *reports++ = (uint)(expression)
#if __OPENCL_C_VERSION__ == 200 || defined(__opencl_c_program_scope_global_variables)
#define HAS_VARIABLES 1
#else
#define HAS_VARIABLES 0
#endif

// `space`, which is 1 for global, 2 for local and 3 for private, if the built-ins agree; else 0.
uint OWN(space_of)(const void *p, uint space) {
    if (get_fence(p) & ~(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)) return 0;
    // An object at offset 0 of its address space is no null pointer.
    if (space == 1 ? to_global(p) == NULL : space == 2 ? to_local(p) == NULL : to_private(p) == NULL) return 0;
    if (space == 1 ? !to_global(p) : space == 2 ? !to_local(p) : !to_private(p)) return 0;
    return (space == 1 ? to_global(p) == p : space == 2 ? to_local(p) == p : to_private(p) == p) ? space : 0;
}
#define SPACE(p, space) OWN(space_of)(p, space)
// `at`, as a pointer whose address space no compiler can know.
#define HIDDEN(T, at) (given[0] == 1000 ? (T *)(at) : given[0] ? (T *)l : (T *)p)
FILE_SCOPE
kernel void OWN(facts)(global uint *reports, uint facts, global uint *given) {
    uint id = get_global_id(0), me = get_local_id(0);
    reports += id * facts;
    // Each item has a word of its own in each address space, and 1 to 3 in it. `v` is a variable
    // of the program where the device has such.
    local uint cells[8];
    uint own = 3;
#if HAS_VARIABLES
    static global uint pool[16];
    global uint *v = pool + id;
#else
    global uint *v = given + 32 + id;
#endif
    global uint *g = given + 16 + id;
    local uint *l = cells + me;
    private uint *p = &own;
    *g = *v = 1, *l = 2;
    // 0, 1 or 2, which no compiler can know.
    uint turn = (given[0] + id) % 3;
BODY
}

// == items
#define RESULT(expression) *out++ = (U)(expression)
#define RESULT2(expression) vstore2(expression, 0, out), out += 2
#define RESULT4(expression) vstore4(expression, 0, out), out += 4
#define PARAMETERS global const U *in, global U *out, uint results, constant uint *table, constant float *weights
#define OPERANDS size_t id = get_global_id(0); out += id * results; const U x = in[3 * id], y = in[3 * id + 1], z = in[3 * id + 2]
FILE_SCOPE
kernel void OWN(run)(PARAMETERS) {
    OPERANDS;
BODY
}

// == groups
// Triples an item's value, and adds its neighbour's.
#define PASS(held) shared[me] = held; SYNC; held = 3 * held + shared[(me + 1) % n]; SYNC
FILE_SCOPE
kernel void OWN(run)(global const uint *in, global uint *out, global uint *scratch, local uint *shared, uint never) {
    const uint n = ITEMS, me = ME;
    // Each group has 4n words of each argument.
    in += 4 * n * get_group_id(0), out += 4 * n * get_group_id(0), scratch += 4 * n * get_group_id(0);
BODY
}

// == copies
#define REGION(V, count) ((count) * sizeof(V) / 128 * 128 + 128)
#define IMPORT(V, f, n) all_copies = async_work_group_copy((local V *)(in_local + (n)), (global const V *)(in_global + (f)), p.s0, all_copies)
#define EXPORT(V, f, n) all_copies = async_work_group_copy((global V *)(in_global + (f)), (local const V *)(in_local + (n)), p.s0, all_copies)
// After a fence, `p.s1` and `p.s2` say whether local and global memory are those of the copy before.
#define SECOND_LOCAL(V) at + (p.s1 ? 0 : REGION(V, p.s0 + 1))
#define SECOND_GLOBAL(V) at + (p.s2 ? p.s1 * sizeof(V) : REGION(V, p.s0 + 1))
FILE_SCOPE
kernel void OWN(copy)(global uchar *in_global, global uchar *mirror, local TYPE16 *aligned, uint global_bytes, uint local_bytes, uint16 p) {
    local uchar *in_local = (local uchar *)aligned;
    const uint group = (get_group_id(2) * get_num_groups(1) + get_group_id(1)) * get_num_groups(0) + get_group_id(0);
    const uint item = (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0);
    const uint items = get_local_size(0) * get_local_size(1) * get_local_size(2);
    in_global += group * global_bytes, mirror += group * local_bytes;
    for (uint i = item; i < local_bytes; i += items) in_local[i] = mirror[i];
    barrier(CLK_LOCAL_MEM_FENCE);
BODY
    for (uint i = item; i < local_bytes; i += items) mirror[i] = in_local[i];
}
