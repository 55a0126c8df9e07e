// == frame
FILE_SCOPE
kernel void OWN(run)(global int *tally, global const uint *in, global uint *all, uint widest) {
    uint x = in[2 * get_global_id(0)], y = in[2 * get_global_id(0) + 1];
    global uint *out = all + get_global_id(0);
BODY
}

// == program_scope
constant uint OWN(factor) = 7;
global uint OWN(offset) = 11;
typedef uint (^OWN(mixer))(float, uint);
typedef float (^OWN(halver))(uint);
uint (^const OWN(scale))(uint) = ^(uint n) { return n * OWN(factor); };
uint (^constant OWN(place))(void) = ^uint(void) { return get_global_id(0); };
constant OWN(mixer) OWN(mix) = ^(float f, uint n) { return (uint)f + 2 * n; };
constant OWN(halver) OWN(halve) = ^(uint n) { return n * 0.5f; };
// --
    uint (^outer)(uint) = ^(uint n) { return OWN(scale)(n) + OWN(offset); };
    OWN(mixer) near = ^(float f, uint n) { return (uint)f + n * OWN(factor); };
    *out = outer(x) + OWN(mix)(0.5f + y, OWN(mix)(1.25f, x)) + near(OWN(halve)(2 * y), 1);
    *out += ^(uint n) { return n + OWN(factor); }(OWN(place)()) - get_global_id(0);

// == captured_by_value
typedef struct { uint a[2]; uchar b; } OWN(record);
// --
    uint scalar = x, cell = 1, *pointer = &cell;
    volatile uint fickle = y;
    uint4 vector = (uint4)(1, x, y, 4);
    OWN(record) record = {{x, y}, 5};
    uint (^before)(uint) = ^(uint n) {
        return n * scalar + fickle + vector.z + record.a[0] + record.b + *pointer;
    };
    // Only what lies behind the pointer may show.
    scalar = fickle = vector.z = record.a[0] = 0;
    cell = 100;
    *out = before(3) + ^{ return scalar + fickle + record.a[1]; }();

// == in_functions
uint OWN(apply)(uint a, uint b) {
    uint own = a + 17;
    uint (^times)(uint) = ^(uint n) { return own * n; };
    return times(b) + ^(uint i) { return ^(ushort s) { return s + i + a; }(3); }(b);
}
// --
    *out = OWN(apply)(x, 2) + OWN(apply)(1, y);

// == nested
    uint a = x;
    volatile uint v = 2;
    uint (^first)(uint) = ^uint(uint n) {
        uint b = n + 1;
        uint (^second)(uint) = ^uint(uint m) {
            uint c = m * v;
            uint (^third)(uint) = ^(uint k) { return ^(uint j) { return a + 3 * b + 5 * c + j; }(k); };
            return third(7);
        };
        return second(n) + a;
    };
    a = 0;
    *out = first(y);

// == in_loops
    uint step = 2, sum = 0;
    uint (^twice)(uint) = ^(uint n) { return n * step; };
    uint (^left)(void) = ^{ return *out; };
    for (uint i = twice(x % 4) + 1; i < twice(20); i = twice(i)) sum += i;
    *out = y % 8;
    while (left()) sum += twice((*out)--);
    uint turn = 3;
    do {
        uint (^fresh)(uint) = ^(uint n) { return n * turn; };
        sum += fresh(x);
    } while (--turn);
    *out = sum;

// == in_branches
    uint two = 2, sum = 0;
    uint (^rest)(uint) = ^(uint n) { return n % two; };
    if (rest(x)) {
        sum += ^(uint n) { return n + y; }(1);
    } else {
        uint (^other)(uint) = ^(uint n) { return n * y; };
        sum += other(3);
    }
    sum += rest(y) ? rest(x) + 10 : 20 + rest(x + 1);
    switch (rest(x) + 2 * rest(y)) {
    case 0: sum += ^(uint n) { return n * x; }(2); break;
    case 1: {
        uint (^inside)(void) = ^{ return x + 5; };
        sum += inside();
        break;
    }
    case 2: sum += rest(7); break;
    default: sum += 1000;
    }
    *out = sum;

// == control_flow
    uint (^walk)(uint) = ^(uint count) {
        uint sum = 0;
        for (uint i = 0; i < count; i++) {
            if (i % 2) continue;
            switch (i) {
            case 0:
            case 2: sum += 1; break;
            case 8:
                while (true) {
                    if (++sum > 20) goto done;
                    if (y % 2) return 500u;
                }
            default: sum += i;
            }
        }
    done:
        return sum;
    };
    void (^nothing)(void) = ^{};
    // Neither `return` nor `break` may reach this loop.
    *out = 0;
    for (uint turn = 0; turn < 2; turn++) {
        nothing();
        *out += walk(x % 12);
    }

// == arguments
typedef struct { short a; WIDE b; } OWN(pair);
typedef struct { OWN(pair) left, right; } OWN(pairs);
typedef union { WIDE whole; float real; } OWN(either);
typedef enum { OWN(none), OWN(some) = 6 } OWN(amount);
typedef uchar OWN(triple)[3];
constant uint OWN(fixed) = 9;
// --
    uint (^structs)(OWN(pair), OWN(pairs)) = ^uint(OWN(pair) p, OWN(pairs) q) {
        return p.a + 2 * p.b + 3 * q.left.a + 4 * q.left.b + 5 * q.right.a + 6 * q.right.b;
    };
    uint (^many)(OWN(triple), OWN(either), OWN(amount), uint, uint, uint, uint, uint, uint, uint,
                 uint, uint, uint, uint, uint, uint, uint) =
        ^uint(OWN(triple) t, OWN(either) e, OWN(amount) s, uint a, uint b, uint c, uint d, uint f,
              uint g, uint h, uint i, uint j, uint k, uint l, uint m, uint n, uint o) {
            return t[0] + t[2] + e.whole + s + a + 2 * b + 3 * c + 4 * d + 5 * f + 6 * g + 7 * h +
                   8 * i + 9 * j + 10 * k + 11 * l + 12 * m + 13 * n + 14 * o;
        };
    OWN(pair) p = {x, y};
    OWN(pairs) q = {{1, x}, {y, 2}};
    OWN(triple) t = {1, 2, 3};
    OWN(either) e = {y};
    *out = structs(p, q) + many(t, e, OWN(some), x, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, y, OWN(fixed));

// == pointers
typedef struct { short a; WIDE b; } OWN(pair);
constant uint OWN(table)[3] = {5, 6, 7};
// --
    typedef global uint *slot;
    OWN(pair) pairs[2] = {{1, x}, {2, y}};
    uint cells[3] = {x, y, 4};
    uint (^gather)(OWN(pair) *, OWN(pair) *, uint *) = ^uint(OWN(pair) *p, OWN(pair) *q, uint *n) {
        return p->a + p->b + 2 * (*q).b + *n;
    };
    uint *(^next)(uint *) = ^(uint *p) { return p + 1; };
    constant uint *(^pick)(constant uint *) = ^(constant uint *p) { return p + x % 3; };
    slot (^store)(slot, uint) = ^slot(slot p, uint n) { *p = n; return p; };
    slot stored = store(out, gather(pairs, pairs + 1, next(next(cells))));
    *stored += *pick(OWN(table)) + (pick(OWN(table)) == &OWN(table)[x % 3]);

// == results
    struct box { uint a; uchar b[5]; };
    struct box (^changed)(struct box) = ^struct box(struct box it) { it.a += y; it.b[4] = 9; return it; };
    uint3 (^spread)(uint) = ^(uint n) { return (uint3)(n, x, y); };
    struct box kept = {x, {0}}, given = changed(kept);
    *out = changed(kept).a + given.b[4] + kept.a + kept.b[4] + spread(1).z;

// == typedefs
uint OWN(in_function)(uint n) {
    typedef uint (^whole)(uint);
    typedef uint (^alike)(uint);
    const whole same = ^(uint i) { return i; };
    const alike outer = ^(uint i) {
        typedef short (^narrow)(short);
        typedef short (^slim)(short);
        const narrow up = ^(short s) { return (short)(s + 1); };
        slim down = ^(short s) { return (short)(s - 1); };
        return i * up(2) + down(5);
    };
    return outer(n) + same(n);
}
// --
    typedef uint *(^mover)(uint *);
    uint cells[3] = {1, x, y}, sum = OWN(in_function)(x);
    mover last = ^(uint *p) {
        mover back = ^(uint *q) { return q - 1; };
        return back(p + 3);
    };
    sum += *last(cells);
    for (uint i = 0; i < 3; i++) {
        typedef uint (^counter)(void);
        typedef float (^real)(float);
        const counter count = ^() { return i * y; };
        const real more = ^(float f) { return f + 0.5f; };
        if (more(i) > 1.0f) {
            typedef uint (^adder)(uint);
            const adder add = ^(uint n) {
                adder inner = ^(uint m) { return m + 1; };
                return n + inner(i);
            };
            sum += add(count());
        }
    }
    *out = sum;

// == built_ins
    global uint *group = all + get_group_id(0) * get_local_size(0);
    uint (^meet)(int) = ^(int n) {
        atomic_inc(group);
        barrier(CLK_GLOBAL_MEM_FENCE);
        uint arrived = *group;
        barrier(CLK_GLOBAL_MEM_FENCE);
        return arrived - (uint)get_local_size(0) + abs(n - (int)y);
    };
    *out = 0;
    barrier(CLK_GLOBAL_MEM_FENCE);
    *out = meet(x);
