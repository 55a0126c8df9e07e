// == plain access
#define FIRST(T, value) (T)(value)
#define GET(variable) (variable)
#define SET(variable, value) (variable) = (value)

// == atomic access
#if defined(cl_khr_int64_base_atomics) && defined(cl_khr_int64_extended_atomics)
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable
#endif
#define FIRST(T, value) ATOMIC_VAR_INIT(value)
#if __OPENCL_C_VERSION__ == 200 || defined(__opencl_c_atomic_order_seq_cst) && defined(__opencl_c_atomic_scope_device)
#define GET(variable) atomic_load(&(variable))
#define SET(variable, value) atomic_store(&(variable), value)
#else
#define GET(variable) atomic_load_explicit(&(variable), memory_order_relaxed, memory_scope_work_group)
#define SET(variable, value) atomic_store_explicit(&(variable), value, memory_order_relaxed, memory_scope_work_group)
#endif

// == typed
// Each type has eight slots: six variables, and what two pointers to them point at.
#define SLOT(row, slot, C) *(global C *)(slots + 16 * (8 * row + slot))

#define DECLARE(row, T, C) \
    T zeroed##row; \
    global T zeroed_pair##row[2]; \
    global T given##row = FIRST(T, 1); \
    T given_pair##row[2] = {FIRST(T, 0), FIRST(T, 1)}; \
    volatile global T *given_pointer##row = given_pair##row + 1; \
    global T *zeroed_pointer##row;
EACH(DECLARE)

#define STORE(row, T, C) \
    SET(zeroed##row, SLOT(row, 0, C)); \
    SET(zeroed_pair##row[0], SLOT(row, 1, C)); \
    SET(zeroed_pair##row[1], SLOT(row, 2, C)); \
    SET(given##row, SLOT(row, 3, C)); \
    SET(given_pair##row[0], SLOT(row, 4, C)); \
    SET(given_pair##row[1], SLOT(row, 5, C)); \
    SET(*given_pointer##row, SLOT(row, 6, C)); \
    given_pointer##row = given_pair##row + pick; \
    zeroed_pointer##row = zeroed_pair##row + pick;
kernel void store(global Carrier *slots, uint pick) { EACH(STORE) }

#define LOAD(row, T, C) \
    SLOT(row, 0, C) = GET(zeroed##row); \
    SLOT(row, 1, C) = GET(zeroed_pair##row[0]); \
    SLOT(row, 2, C) = GET(zeroed_pair##row[1]); \
    SLOT(row, 3, C) = GET(given##row); \
    SLOT(row, 4, C) = GET(given_pair##row[0]); \
    SLOT(row, 5, C) = GET(given_pair##row[1]); \
    SLOT(row, 6, C) = GET(*given_pointer##row); \
    SLOT(row, 7, C) = zeroed_pointer##row ? (C)GET(*zeroed_pointer##row) : (C)0;
kernel void load(global Carrier *slots) { EACH(LOAD) }

// == record
typedef struct { uchar small; uint large; ushort unnamed; } Record;

// == record shown
extern global Record record;
kernel void show(global uint *out) {
    size_t id = get_global_id(0);
    out[id] = id == 0 ? record.small : id == 1 ? record.large : record.unnamed;
}

// == record defined
global Record record INITIALISER;
kernel void add(global const uint *steps) {
    if (get_global_id(0) == 0) record.small += steps[0], record.large += steps[1], record.unnamed += steps[2];
}

// == largest
global uchar bytes[LARGEST];

// Each item has an equal share of the bytes, and the last also has the rest.
size_t start(size_t id) { return id == get_global_size(0) ? LARGEST : id * (LARGEST / get_global_size(0)); }

kernel void add(global const uint *steps) {
    size_t id = get_global_id(0);
    for (size_t at = start(id); at < start(id + 1); at++) bytes[at] += steps[id];
}

// The share's first byte, and 256 for each byte that differs from it.
kernel void show(global uint *out) {
    size_t id = get_global_id(0);
    uint others = 0;
    for (size_t at = start(id); at < start(id + 1); at++) others += bytes[at] != bytes[start(id)];
    out[id] = 256 * others + bytes[start(id)];
}

// == static
typedef struct { short tag; uint16 lanes; } Wide;

uint in_function(uint step) {
    static global uint total = 40;
    return total += step;
}

// Three variables have one name, each in a scope of its own.
kernel void visit(global uint *values, uint adds) {
    size_t id = get_global_id(0);
    uint step = adds ? values[id] : 0;
    if (id == 0) {
        static global Wide total = {1, (uint16)((uint8)1, (uint4)2, 12, 13, 14, 15)};
        values[id] = (total.lanes += step).sf;
    } else if (id == 1) {
        static Wide total = {2, (uint16)7};
        values[id] = (total.lanes += step).s3;
    } else if (id == 2) {
        static uint total;
        values[id] = total += step;
    } else {
        values[id] = in_function(step);
    }
}
kernel void add(global uint *steps) { visit(steps, 1); }
kernel void show(global uint *out) { visit(out, 0); }
