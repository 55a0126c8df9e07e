// Sheets of facts about generic pointers. `frames.cl` says what `g`, `v`, `l`, `p` and `turn` are.

// == builtins
    EXPECT(1, to_global(g) == g && to_global(v) == v);
    EXPECT(1, to_local(l) == l);
    EXPECT(1, to_private(p) == p);
    EXPECT(0, (get_fence(g) | get_fence(v) | get_fence(l) | get_fence(p)) & ~(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE));
    EXPECT(1, to_local((local ushort *)l + 1) == (local ushort *)l + 1);
    EXPECT(1, to_private((private float *)p) == (private float *)p);
    EXPECT(0, to_global(g) == NULL || to_global(v) == NULL);
    EXPECT(0, to_local(l) == NULL || to_local(&cells[0]) == NULL);
    EXPECT(0, to_private(p) == NULL);

// == wrong_space
    EXPECT(1, !to_local(g) && !to_private(g) && !to_local(v) && !to_private(v));
    EXPECT(1, !to_global(l) && !to_private(l));
    EXPECT(1, !to_global(p) && !to_local(p));

// == casts
    uint *any = g;
    EXPECT(11, 10 * SPACE(any, 1) + *any);
    EXPECT(1, (global uint *)any == g && *(global uint *)any == 1);
    any = v;
    EXPECT(11, 10 * SPACE((global uint *)any, 1) + *(global uint *)any);
    any = l;
    EXPECT(22, 10 * SPACE(any, 2) + *any);
    EXPECT(22, 10 * SPACE((local uint *)any, 2) + *(local uint *)any);
    *any = 20;
    EXPECT(20, cells[me]);
    any = p;
    EXPECT(33, 10 * SPACE(any, 3) + *any);
    EXPECT(33, 10 * SPACE((private uint *)any, 3) + *(private uint *)any);
    *(private uint *)any = 30;
    EXPECT(30, own);

// == choices
    uint *branched;
    if (turn == 0) branched = v;
    else if (turn == 1) branched = l;
    else branched = p;
    uint *selected = turn == 0 ? (uint *)l : turn == 1 ? (uint *)p : g;
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    EXPECT(1, SPACE(branched, turn + 1) - turn);
    EXPECT(1, *branched - turn);
    EXPECT(1, SPACE(selected, (turn + 1) % 3 + 1) - (turn + 1) % 3);
    EXPECT(1, *selected - (turn + 1) % 3);
    uint *ring[3] = {g, l, p};
    for (uint i = 0; i < given[5] - 1000; i++) *ring[(turn + i) % 3] += 10;
    EXPECT(56, *g + cells[me] + own);
    EXPECT(21, *ring[turn] - turn);

// == calls
uint OWN(deepest)(uint *at, uint space, uint step) { return 100 * SPACE(at, space) + (*at += step); }
uint OWN(deeper)(uint step, uint *at, uint space) { return OWN(deepest)(at, space, step + 1); }
uint OWN(deep)(void *at, uint space, uint step) { return OWN(deeper)(step + 1, at, space); }
uint *OWN(larger)(uint *a, uint *b) { return *a > *b ? a : b; }
uint OWN(five)(uchar *a, short *b, float *c, int *d, size_t *e) {
    if (!to_global(a) || !to_local(b) || !to_local(c) || !to_global(d) || !to_private(e)) return 0;
    if ((get_fence(a) | get_fence(b) | get_fence(c) | get_fence(d) | get_fence(e)) & ~(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)) return 1;
    return SPACE(a, 1) + 10 * SPACE(b, 2) + 100 * SPACE(c, 2) + 1000 * SPACE(d, 1) + 10000 * SPACE(e, 3) + 100000 * (*a + *b + (uint)*c + *d + *e);
}
// --
    local short shorts[8];
    local float floats[8];
    size_t size = 16;
    global uchar *byte = (global uchar *)(given + 64) + id;
    *byte = 2, shorts[me] = 4, floats[me] = 8;
    EXPECT(3131221, OWN(five)(byte, shorts + me, floats + me, (global int *)v, &size));
    EXPECT(113, OWN(deep)(v, 1, 10));
    EXPECT(224, OWN(deep)(l, 2, 20));
    EXPECT(335, OWN(deep)(p, 3, 30));
    EXPECT(2, SPACE(OWN(larger)(g, l), 2));
    EXPECT(35, *OWN(larger)(p, l));
    uint sum = 0;
    for (uint i = 0; i < given[4] - 1000; i++) sum += OWN(deepest)(l, 2, i);
    for (uint i = 3; i > 0; i--) sum += OWN(deepest)(l, 2, i);
    EXPECT(1610, sum);

// == structs
typedef struct { global uint *g; char gap; local uint *l; private uint *p; uint *any; } OWN(Holder);
uint OWN(digits)(OWN(Holder) *h) {
    return SPACE(h->g, 1) + 10 * SPACE(h->l, 2) + 100 * SPACE(h->p, 3) + 1000 * (*h->g + *h->l + *h->p + SPACE(h->any, *h->any) - *h->any);
}
// --
    OWN(Holder) held = {v, 0, l, p, turn ? (uint *)l : p};
    local OWN(Holder) common[8];
    common[me] = held;
    barrier(CLK_LOCAL_MEM_FENCE);
    EXPECT(321, SPACE(held.g, 1) + 10 * SPACE(held.l, 2) + 100 * SPACE(held.p, 3));
    EXPECT(6321, OWN(digits)(&held));
    EXPECT(6321, OWN(digits)(common + me));
    EXPECT(2, *common[(me + 1) % get_local_size(0)].l);

// == unions
    union Pointer { global uint *g; local uint *l; private uint *p; } held;
    local union Pointer common[8];
    held.g = common[me].g = v;
    barrier(CLK_LOCAL_MEM_FENCE);
    EXPECT(11, 10 * SPACE(held.g, 1) + *held.g);
    EXPECT(11, 10 * SPACE(common[me].g, 1) + *common[me].g);
    held.l = common[me].l = l;
    barrier(CLK_LOCAL_MEM_FENCE);
    EXPECT(22, 10 * SPACE(held.l, 2) + *held.l);
    EXPECT(22, 10 * SPACE(common[me].l, 2) + *common[me].l);
    held.p = common[me].p = p;
    EXPECT(33, 10 * SPACE(held.p, 3) + *held.p);
    EXPECT(33, 10 * SPACE(common[me].p, 3) + *common[me].p);

// == in_variables
global struct { global uint *g; local uint *l; private uint *p; } OWN(structs)[16];
global union { global uint *g; local uint *l; private uint *p; } OWN(unions)[16];
global char OWN(bytes)[8] __attribute__((aligned(4))) = {9, 9, 9, 9, 5, 5, 5, 5};
// --
    OWN(structs)[id].g = v, OWN(structs)[id].l = l, OWN(structs)[id].p = p;
    EXPECT(321, SPACE(OWN(structs)[id].g, 1) + 10 * SPACE(OWN(structs)[id].l, 2) + 100 * SPACE(OWN(structs)[id].p, 3));
    OWN(unions)[id].g = v; EXPECT(11, 10 * SPACE(OWN(unions)[id].g, 1) + *OWN(unions)[id].g);
    OWN(unions)[id].l = l; EXPECT(22, 10 * SPACE(OWN(unions)[id].l, 2) + *OWN(unions)[id].l);
    OWN(unions)[id].p = p; EXPECT(33, 10 * SPACE(OWN(unions)[id].p, 3) + *OWN(unions)[id].p);
    static global const float fixed = 2.5f;
    const float *volatile to_fixed = &fixed;
    EXPECT(15, 10 * SPACE(to_fixed, 1) + 2 * *to_fixed);
    const uchar4 *volatile quads = (const uchar4 *)OWN(bytes);
    EXPECT(84215045, as_uint(quads[1]));
    EXPECT(1, (const char *)quads < OWN(bytes) + 3 && OWN(bytes) + 4 == (const char *)(quads + 1));

// == comparisons
    uint *all[3] = {v, l, p}, *any = all[turn];
    EXPECT(1, (any == v) == (turn == 0) && (any == l) == (turn == 1) && (any == p) == (turn == 2));
    EXPECT(1, any != all[(turn + 1) % 3] && any != g);
    uint row[4], *rows[3] = {given + 40, cells, row}, *first = rows[turn], *third = first + (given[2] - 1000);
    EXPECT(1, first < third && first <= third && third > first && third >= first && first <= first);
    EXPECT(0, first > third || first >= third || third < first || third <= first);
    EXPECT(-2, first - third);
    any = given + 1; EXPECT(1, given + 2 >= any && given < any);
    any = cells + 1; EXPECT(1, cells + 2 >= any && cells < any);
    any = row + 1; EXPECT(1, row + 2 >= any && row < any);

// == null
    uint *volatile nothing = NULL;
    global uint *volatile no_global = NULL;
    local uint *volatile no_local = NULL;
    private uint *volatile no_private = NULL;
    EXPECT(1, nothing == NULL && !nothing);
    EXPECT(1, nothing == no_global);
    EXPECT(1, nothing == no_local);
    EXPECT(1, nothing == no_private);
    EXPECT(1, nothing != g && nothing != v && nothing != l && nothing != p);
    EXPECT(1, !(global uint *)nothing && !(local uint *)nothing && !(private uint *)nothing);
    nothing = no_local;
    EXPECT(1, nothing == no_global && nothing == no_local);
    // The same where the compiler knows the values, and so converts them itself.
    uint *known = NULL;
    global uint *known_global = NULL;
    local uint *known_local = NULL;
    private uint *known_private = NULL;
    EXPECT(1, known == NULL && known == known_global);
    EXPECT(1, known == known_local);
    EXPECT(1, known == known_private);
    EXPECT(1, known != v && known != cells && known != p);
    known = known_local;
    EXPECT(1, known_global == known && known_local == known);

// == qualifiers
    uint *volatile changing = v;
    EXPECT(11, 10 * SPACE(changing, 1) + *changing);
    changing = l; EXPECT(22, 10 * SPACE(changing, 2) + *changing);
    changing = p; EXPECT(33, 10 * SPACE(changing, 3) + *changing);
    volatile uint *watched = turn ? (uint *)l : g;
    *watched += 5;
    EXPECT(8, *g + *l);
    uint *volatile kept = g;
    *kept = 7;
    EXPECT(7, *g);
    const float fixed = 0.75f;
    const float *const to_fixed = &fixed;
    EXPECT(33, 10 * SPACE(to_fixed, 3) + 4 * *to_fixed);

// == const
    const float fixed = 0.75f;
    const float *to_fixed = &fixed;
    EXPECT(33, 10 * SPACE(to_fixed, 3) + 4 * *to_fixed);

// == volatile
    uint *volatile to_global_word = v;
    EXPECT(11, 10 * SPACE(to_global_word, 1) + *to_global_word);
    uint *volatile to_local_word = l;
    EXPECT(22, 10 * SPACE(to_local_word, 2) + *to_local_word);
    uint *volatile to_private_word = p;
    EXPECT(33, 10 * SPACE(to_private_word, 3) + *to_private_word);

// == reinterpreted
    void *all[3] = {v, l, p}, *any = all[turn];
    uchar *bytes = any;
    EXPECT(1, bytes[0] + bytes[1] + bytes[2] + bytes[3] - turn);
    for (uint i = 0; i < 4; i++) bytes[i] = 0x21;
    EXPECT(555819297, *(uint *)any);
    short *halves = (short *)l;
    EXPECT(1, (local uint *)halves == l && *(local uint *)halves == *l);
    EXPECT(1, (void *)(uintptr_t)any == any);

// == other_types
#define THROUGH(space, T, at, value) { T *any = HIDDEN(T, at); *any = value; found = 10 * SPACE(any, space) + (*(at) == (T)(value)); }
#if HAS_VARIABLES
#define THROUGH_GLOBAL(T, value) { static global T kept[16]; THROUGH(1, T, kept + id, value) }
#else
#define THROUGH_GLOBAL(T, value) THROUGH(1, T, (global T *)(given + 64 + 2 * id), value)
#endif
// --
    uint found;
    { bool one; THROUGH(3, bool, &one, true) EXPECT(31, found); }
    { size_t one; THROUGH(3, size_t, &one, ~id) EXPECT(31, found); }
    { ptrdiff_t one; THROUGH(3, ptrdiff_t, &one, -3) EXPECT(31, found); }
    { intptr_t one; THROUGH(3, intptr_t, &one, -4) EXPECT(31, found); }
    { uintptr_t one; THROUGH(3, uintptr_t, &one, -5) EXPECT(31, found); }
    THROUGH_GLOBAL(bool, true) EXPECT(11, found);
    THROUGH_GLOBAL(size_t, ~id) EXPECT(11, found);
    THROUGH_GLOBAL(ptrdiff_t, -3) EXPECT(11, found);
    THROUGH_GLOBAL(intptr_t, -4) EXPECT(11, found);
    THROUGH_GLOBAL(uintptr_t, -5) EXPECT(11, found);

// == vectors
// Counts the scalars of a row that do not hold their index, or in `lanes` from `first` on, 50 more.
uint OWN(wrong)(const T *row, uint first, uint lanes) {
    uint count = 0;
    for (uint i = 0; i < 48; i++) count += row[i] != (T)(i - first < lanes ? i + 50 : i);
    return count;
}
// --
#if HAS_VARIABLES
    static global TYPE16 far[16][3];
#else
    global TYPE16 (*far)[3] = (global void *)(given + 64);
#endif
    local TYPE16 near[8][3];
    TYPE16 mine[3];
    T *rows[3] = {(T *)far[id], (T *)near[me], (T *)mine}, *row = rows[turn];
    EXPECT(1, SPACE(row, turn + 1) - turn);
    for (uint i = 0; i < 48; i++) row[i] = i;
    { TYPE@ lanes = vload@(2, row); vstore@(lanes + (T)50, 2, row); EXPECT(0, OWN(wrong)(row, 2 * @, @)); vstore@(lanes, 2, row); }
    *row = 9; EXPECT(9, turn == 0 ? far[id][0].x : turn == 1 ? near[me][0].x : mine[0].x);
    EXPECT(0, get_fence((const TYPE$ *)row) & ~(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE));
    // A vector of each width, written through a pointer to its own type.
    { TYPE@ *at = (TYPE@ *)row; *at = (TYPE@)(T)@; EXPECT(1, all(*at == (TYPE@)(T)@) && row[@ - 1] == @); }

// == math
#define EVERY(x) all((x) != 0 ? -1 : 0)
    // Each function stores through a generic pointer what it stores through a private one.
    // Floats and integers lie apart, as the aliasing rules demand.
    typedef struct { float16 real; int16 whole; } Results;
    local Results near[8];
    Results mine, *all_spaces[3] = {(global Results *)(given + 64) + id, near + me, &mine};
    void *real = &all_spaces[turn]->real, *whole = &all_spaces[turn]->whole;
    float x = (given[13] - 1000) * 0.25f;
    { float$ a, *b = real, r = fract((float$)x, &a), s = fract((float$)x, b); EXPECT(1, EVERY(r == s && a == *b && a == 3)); }
    { float$ a, *b = real, r = modf((float$)-x, &a), s = modf((float$)-x, b); EXPECT(1, EVERY(r == s && a == *b && a == -3)); }
    { float$ a, *b = real, r = sincos((float$)x, &a), s = sincos((float$)x, b); EXPECT(1, EVERY(fabs(r - s) + fabs(a - *b) < 0x1p-20f)); }
    { int$ a, *b = whole; float$ r = frexp((float$)x, &a), s = frexp((float$)x, b); EXPECT(1, EVERY(r == s && a == *b && a == 2)); }
    { int$ a, *b = whole; float$ r = lgamma_r((float$)-x, &a), s = lgamma_r((float$)-x, b); EXPECT(1, EVERY(r == s && a == *b && a == 1)); }
    { int$ a, *b = whole; float$ r = remquo((float$)x, (float$)0.625f, &a), s = remquo((float$)x, (float$)0.625f, b); EXPECT(1, EVERY(r == s && a == *b && a == 5)); }

// == math_constants
    { float a, b, *at = &b, r = fract(77.3f, &a), s = fract(77.3f, at); EXPECT(1, r == s && a == b); }
    { float a, b, *at = &b, r = modf(4321.9f, &a), s = modf(4321.9f, at); EXPECT(1, r == s && a == b); }
    { float a, b, *at = &b, r = sincos(3.14159f, &a), s = sincos(3.14159f, at); EXPECT(1, r == s && a == b); }
    { int a, b, *at = &b; float r = frexp(987.6f, &a), s = frexp(987.6f, at); EXPECT(1, r == s && a == b); }
    { int a, b, *at = &b; float r = lgamma_r(870.0f, &a), s = lgamma_r(870.0f, at); EXPECT(1, r == s && a == b); }
    { int a, b, *at = &b; float r = remquo(987.6f, 98.3f, &a), s = remquo(987.6f, 98.3f, at); EXPECT(1, r == s && a == b); }
    { int2 a, b, *at = &b; float2 x = (float2)(31.7f, 8888.5f), r = frexp(x, &a), s = frexp(x, at); EXPECT(1, all(r == s && a == b)); }
    { int2 a, b, *at = &b; float2 x = (float2)(31.7f, 8888.5f), r = lgamma_r(x, &a), s = lgamma_r(x, at); EXPECT(1, all(r == s && a == b)); }

// == atomics
#define ADD(at, value) atomic_fetch_add_explicit(at, value, memory_order_relaxed, memory_scope_work_group)
#define LOAD(at) atomic_load_explicit(at, memory_order_relaxed, memory_scope_work_group)
    local atomic_uint near[2];
    global atomic_uint *far = (global atomic_uint *)given + 64 + 2 * get_group_id(0);
    if (me == 0) {
        for (uint i = 0; i < 2; i++) {
            atomic_uint *first = near + i, *second = far + i;
            atomic_store_explicit(first, 0, memory_order_relaxed, memory_scope_work_group);
            atomic_store_explicit(second, 0, memory_order_relaxed, memory_scope_work_group);
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    // One pointer is the same in the whole group, and the other differs between neighbours.
    uint odd_group = get_group_id(0) % 2, n = get_local_size(0);
    atomic_uint *by_group = odd_group ? (atomic_uint *)near : far;
    atomic_uint *by_item = me % 2 ? (atomic_uint *)near + 1 : far + 1;
    uint earlier = ADD(by_group, 1u << me);
    ADD(by_item, 1u << me);
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    uint everyone = (1u << n) - 1;
    EXPECT(0, earlier & ~(everyone ^ 1u << me));
    EXPECT(0, LOAD(near) - odd_group * everyone);
    EXPECT(0, LOAD(far) - !odd_group * everyone);
    EXPECT(0, LOAD(near + 1) - (everyone & 0xaa));
    EXPECT(0, LOAD(far + 1) - (everyone & 0x55));

// == memory
    uint *any = given + 100 + id;
    EXPECT(1, SPACE(any, 1));
    EXPECT(1100, *any - id);
    uint *later = HIDDEN(uint, any);
    *later = 7;
    EXPECT(7, given[100 + id]);

// == arguments
    uint me = get_local_id(0);
    // No compiler can know that `given[0]` is 1000.
    uint own, *near = given[0] == 1000 ? (uint *)(in_local + me) : &own;
    const uint *far = given[0] == 1000 ? (const uint *)in_global : &own;
    *near = 7 + me;
    barrier(CLK_LOCAL_MEM_FENCE);
    EXPECT(1, to_local(near) == in_local + me && to_global(far) == in_global);
    EXPECT(0, (get_fence(near) | get_fence(far)) & ~(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE));
    EXPECT(7, in_local[0]);

// == library
uint raise(uint *at, uint step) {
    *at += step;
    return (to_global(at) == at) | (to_local(at) == at) << 1 | (to_private(at) == at) << 2;
}

uint fence_of(const uint *at) { return get_fence(at); }

// == library_user
extern uint raise(uint *at, uint step);
extern uint fence_of(const uint *at);
// --
    EXPECT(1, raise(g, 10) & 1);
    EXPECT(1, raise(v, 20) & 1);
    EXPECT(2, raise(l, 30) & 2);
    EXPECT(4, raise(p, 40) & 4);
    EXPECT(11213243, *g * 1000000 + *v * 10000 + *l * 100 + own);
    EXPECT(0, (fence_of(v) | fence_of(l) | fence_of(p)) & ~(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE));

// == generic.large_groups.known
// This section and those after it go into the frame `groups`.
void OWN(raise)(uint *at, uint space, uint step) {
    if (get_fence(at) & ~(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)) return;
    if (space == 0 ? to_private(at) == at : space == 1 ? to_local(at) == at : to_global(at) == at) *at += step;
}
// --
    uint own = in[me];
    shared[me] = in[n + me], scratch[me] = in[2 * n + me];
    OWN(raise)(&own, 0, me + 1), OWN(raise)(shared + me, 1, me + 1), OWN(raise)(scratch + me, 2, me + 1);
    out[me] = own, out[n + me] = shared[me], out[2 * n + me] = scratch[me];

// == generic.large_groups.chosen
void OWN(raise)(uint *at, uint space, uint step) {
    if (get_fence(at) & ~(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)) return;
    if (space == 0 ? to_private(at) == at : space == 1 ? to_local(at) == at : to_global(at) == at) *at += step;
}
// --
    uint own = in[me];
    shared[me] = in[n + me], scratch[me] = in[2 * n + me];
    uint space = in[3 * n + me] % 3;
    uint *chosen = space == 0 ? &own : space == 1 ? (uint *)(shared + me) : (uint *)(scratch + me);
    SYNC;
    OWN(raise)(chosen, space, me + 1);
    out[me] = own, out[n + me] = shared[me], out[2 * n + me] = scratch[me];

// == generic.large_groups.atomics
#define RELAXED memory_order_relaxed, memory_scope_work_group
    local atomic_int *near = (local atomic_int *)shared;
    global atomic_int *far = (global atomic_int *)scratch;
    for (uint i = 0; i < 2 && me == 0; i++)
        atomic_store_explicit(near + i, 0, RELAXED), atomic_store_explicit(far + i, 0, RELAXED);
    BARRIER(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    generic atomic_int *by_group = far, *by_item = far + 1;
    if (in[0] % 2) by_group = near;
    if (in[me] % 2) by_item = near + 1;
    atomic_fetch_add_explicit(by_group, 1, RELAXED), atomic_fetch_add_explicit(by_item, 1, RELAXED);
    BARRIER(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    for (uint i = 0; i < 2 && me == 0; i++)
        out[2 * i] = atomic_load_explicit(near + i, RELAXED), out[2 * i + 1] = atomic_load_explicit(far + i, RELAXED);
