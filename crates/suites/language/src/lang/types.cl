// Sheets of facts about types, constants and macros. `given[i]` is 1000 + i.

// == sizeof.spellings
    EXPECT(1, sizeof(unsigned char));
    EXPECT(1, sizeof(signed char));
    EXPECT(2, sizeof(unsigned short));
    EXPECT(2, sizeof(short int));
    EXPECT(4, sizeof(unsigned int));
    EXPECT(4, sizeof(unsigned));
    EXPECT(4, sizeof('a'));
    EXPECT(4, sizeof("abc"));
    EXPECT(4, sizeof((char)1 + (char)1));
    EXPECT(2, sizeof((char2)1 + (char2)1));
    EXPECT(8, sizeof(((float3)0).hi));
    EXPECT(8, sizeof((short4)0 < (short4)1));
    EXPECT(1, (char)-1 < 0);
    int untouched = 5;
    EXPECT(4, sizeof(untouched++));
    EXPECT(5, untouched);

// == sizeof.addresses
    EXPECT(ADDRESS_BYTES, sizeof(size_t));
    EXPECT(ADDRESS_BYTES, sizeof(ptrdiff_t));
    EXPECT(ADDRESS_BYTES, sizeof(intptr_t));
    EXPECT(ADDRESS_BYTES, sizeof(uintptr_t));
    EXPECT(ADDRESS_BYTES, sizeof(sizeof(char)));
    EXPECT(ADDRESS_BYTES, sizeof(given - given));
    EXPECT(ADDRESS_BYTES, sizeof(global void *));
    EXPECT(1, (ptrdiff_t)-1 < 0 && (intptr_t)-1 < 0 && (size_t)-1 > 0 && (uintptr_t)-1 > 0);
    EXPECT(-7, given - (given + given[7] - 1000));
    EXPECT(1005, *(global uint *)(global void *)(uintptr_t)(global void *)(given + 5));

// == sizeof.event
    EXPECT(1, popcount((uint)sizeof(event_t)));

// == sizeof.images
    EXPECT(1, popcount((uint)sizeof(image2d_t)));
    EXPECT(1, popcount((uint)sizeof(image3d_t)));
    EXPECT(1, popcount((uint)sizeof(sampler_t)));

// == layout.structs
typedef struct { char a; short b; char c; int d; uchar3 e; float3 f; char g; } OWN(Mixed);
typedef struct { char a; OWN(Mixed) inner[2]; short2 b; } OWN(Nested);
// --
    OWN(Nested) s;
    EXPECT(48, sizeof(OWN(Mixed)));
    EXPECT(128, sizeof(s));
    EXPECT(18, (char *)&s.inner[0].b - (char *)&s);
    EXPECT(20, (char *)&s.inner[0].c - (char *)&s);
    EXPECT(24, (char *)&s.inner[0].d - (char *)&s);
    EXPECT(28, (char *)&s.inner[0].e - (char *)&s);
    EXPECT(32, (char *)&s.inner[0].f - (char *)&s);
    EXPECT(96, (char *)&s.inner[1].g - (char *)&s);
    EXPECT(112, (char *)&s.b - (char *)&s);
    s = ((global OWN(Nested) *)given)[given[2] - 1000];
    EXPECT(1082, s.inner[1].d);
    EXPECT(1074, as_uint(s.inner[0].f.z));
    OWN(Mixed) partly = {.d = given[1], .b = -2};
    EXPECT(999, partly.a + partly.b + partly.c + partly.d + partly.e.z + partly.g);

// == layout.unions
    union { uint word; float real; uchar bytes[5]; ushort2 halves; } u;
    EXPECT(8, sizeof(u));
    u.real = given[24];
    EXPECT(1149239296, u.word);
    EXPECT(17536, u.halves.x + u.halves.y);
    u.word = given[0] - 999;
    EXPECT(LITTLE, u.bytes[0]);
    union { char one; int3 three; } wide;
    EXPECT(16, sizeof(wide));

// == attribute.packed
typedef struct __attribute__((packed)) { uchar a; uint b; ushort c; uint d[2]; } OWN(Tight);
typedef struct { uchar a; uint b __attribute__((packed)); ushort c; } OWN(Member);
// --
    EXPECT(15, sizeof(OWN(Tight)));
    EXPECT(8, sizeof(OWN(Member)));
    global OWN(Tight) *records = (global OWN(Tight) *)(given + 64 + 16 * get_global_id(0));
    for (uint i = 0; i < given[4] - 1000; i++) {
        OWN(Tight) record = {i, 0x11111111u * (i + 1), 0x0707, {given[i], ~i}};
        records[i] = record;
    }
    global volatile uchar *bytes = (global uchar *)records;
    EXPECT(3, bytes[45]);
    EXPECT(68, bytes[46]);
    EXPECT(7, bytes[51]);
    EXPECT(858993459, records[given[2] - 1000].b);
    EXPECT(1001, records[given[1] - 1000].d[0]);
    EXPECT(-4, records[given[3] - 1000].d[1]);

// == attribute.aligned
// A device may limit the alignment that it grants, but it grants 16 bytes to an int4.
typedef struct { char a; } __attribute__((aligned(16))) OWN(Wide);
typedef struct { char a; short b __attribute__((aligned(8))); } OWN(Member);
// --
    EXPECT(16, sizeof(OWN(Wide)));
    EXPECT(16, sizeof(OWN(Member)));
    char before[3], own[3] __attribute__((aligned(16)));
    local char earlier[5], common[5] __attribute__((aligned(16)));
    volatile uintptr_t address;
    address = (uintptr_t)before, address = (uintptr_t)earlier;
    address = (uintptr_t)own; EXPECT(0, address % 16);
    address = (uintptr_t)common; EXPECT(0, address % 16);

// == alignment.variables
constant char OWN(odd)[3] = {1, 2, 3};
constant TYPE$ OWN(in_constant$)[3] = {(TYPE$)1};
// --
    // The volatile keeps the compiler from answering with what it assumes.
    volatile uintptr_t address = (uintptr_t)OWN(odd);
    char odd_private$[3]; TYPE$ in_private$[3]; address = (uintptr_t)odd_private$;
    local char odd_local$[3]; local TYPE$ in_local$[3]; address = (uintptr_t)odd_local$;
    address = (uintptr_t)in_private$; EXPECT(0, address % sizeof(TYPE$));
    address = (uintptr_t)in_local$; EXPECT(0, address % sizeof(TYPE$));
    address = (uintptr_t)OWN(in_constant$); EXPECT(0, address % sizeof(TYPE$));

// == alignment.arguments
    volatile uintptr_t address;
    address = (uintptr_t)in_local$; EXPECT(0, address % sizeof(TYPE$));
    address = (uintptr_t)in_global$; EXPECT(0, address % sizeof(TYPE$));
    address = (uintptr_t)in_constant$; EXPECT(0, address % sizeof(TYPE$));

// == constant_space.integers
constant int OWN(alone) = -1066, OWN(chosen) = 11;
constant int OWN(cubes)[16] = {0, 1, 8, 27, 64, 125, 216, 343, 512, 729, 1000, 1331, 1728, 2197, 2744, 3375};
// --
    int id = get_global_id(0);
    EXPECT(-1066, OWN(alone));
    EXPECT(1331, OWN(cubes)[OWN(chosen)]);
    EXPECT(0, OWN(cubes)[id] - id * id * id);

// == constant_space.program_scope
typedef struct { char a; float3 b; short c[3]; } OWN(Entry);
constant int OWN(single) = -77;
constant uint OWN(place) = 5;
constant ushort OWN(primes)[9] = {2, 3, 5, 7, 11, 13, 17};
constant OWN(Entry) OWN(entries)[2] = {{1, (float3)(2, 3, 4), {5, 6, 7}}, {-8, (float3)(9), {[2] = -10}}};
constant ushort *constant OWN(middle) = OWN(primes) + 4;
// --
    constant uint4 inside = (uint4)(20, 21, 22, 23);
    uint one = given[1] - 1000, id = get_global_id(0);
    EXPECT(-77, OWN(single));
    EXPECT(13, OWN(primes)[OWN(place)]);
    uint sum = 0;
    for (uint i = 0; i < 9; i++) sum += OWN(primes)[(id + i) % 9] * ((id + i) % 9 + 1);
    EXPECT(303, sum);
    EXPECT(0, OWN(primes)[7 + one]);
    EXPECT(4, OWN(entries)[one - 1].b.z);
    EXPECT(-8, OWN(entries)[one].a);
    EXPECT(-10, OWN(entries)[one].c[2] + OWN(entries)[one].c[one]);
    EXPECT(13, OWN(middle)[one]);
    EXPECT(22, inside.z);
    EXPECT(98, "abc"[one]);

// == constants.integers
#if CHAR_BIT != 8 || CHAR_MIN != -128 || SHRT_MAX != 32767 || INT_MIN >= 0 || UINT_MAX != 4294967295
#error the limits of integers are wrong in a directive
#endif
    EXPECT(8, CHAR_BIT);
    EXPECT(127, CHAR_MAX);
    EXPECT(-128, CHAR_MIN);
    EXPECT(127, SCHAR_MAX);
    EXPECT(-128, SCHAR_MIN);
    EXPECT(255, UCHAR_MAX);
    EXPECT(32767, SHRT_MAX);
    EXPECT(-32768, SHRT_MIN);
    EXPECT(65535, USHRT_MAX);
    EXPECT(2147483647, INT_MAX);
    EXPECT(-2147483648, INT_MIN);
    EXPECT(4294967295, UINT_MAX);
    EXPECT(12, sizeof(INT_MIN) + sizeof(INT_MAX) + sizeof(UINT_MAX));
    EXPECT(1, INT_MIN < 0 && UINT_MAX > 0 && -UCHAR_MAX < 0 && -USHRT_MAX < 0);
    EXPECT(1, FP_ILOGB0 == INT_MIN || FP_ILOGB0 == -INT_MAX);
    EXPECT(1, FP_ILOGBNAN == INT_MAX || FP_ILOGBNAN == INT_MIN);
    EXPECT(10, 10 * true + false);

// == constants.longs
    EXPECT(2147483647, LONG_MAX >> 32);
    EXPECT(-1, LONG_MAX);
    EXPECT(-2147483648, LONG_MIN >> 32);
    EXPECT(0, LONG_MIN);
    EXPECT(-1, ULONG_MAX >> 32);
    EXPECT(-1, ULONG_MAX);
    EXPECT(24, sizeof(LONG_MIN) + sizeof(LONG_MAX) + sizeof(ULONG_MAX));
    EXPECT(16, sizeof(unsigned long) + sizeof(2147483648));
    EXPECT(1, LONG_MIN < 0 && ULONG_MAX > 0);

// == constants.double_radix
    EXPECT(2, DBL_RADIX);

// == constants.extremes
    EXPECT(2139095039, as_uint(MAXFLOAT));
    EXPECT(4, sizeof(MAXFLOAT));
    EXPECT(1, MAXFLOAT == FLT_MAX && MAXFLOAT == 0x1.fffffep127f && MAXFLOAT == MAXFLOAT);
    EXPECT(1, isnormal(MAXFLOAT));
    EXPECT(0, isinf(MAXFLOAT) || isnan(MAXFLOAT));

// == constants.infinities
    EXPECT(2139095040, as_uint(INFINITY));
    EXPECT(2139095040, as_uint(HUGE_VALF));
    EXPECT(12, sizeof(INFINITY) + sizeof(HUGE_VALF) + sizeof(NAN));
    EXPECT(1, INFINITY == HUGE_VALF && INFINITY == INFINITY);
    EXPECT(1, isinf(INFINITY) && !isnormal(INFINITY) && !isnan(INFINITY));
    EXPECT(1, MAXFLOAT < INFINITY && -MAXFLOAT > -INFINITY);
    EXPECT(1, MAXFLOAT + MAXFLOAT == INFINITY || MAXFLOAT + MAXFLOAT == MAXFLOAT && 1.0f + 0x1.8p-24f == 1.0f);
    EXPECT(2139095040, as_uint(nextafter(MAXFLOAT, INFINITY)));
    EXPECT(4286578688, as_uint(nextafter(-MAXFLOAT, -INFINITY)));
    EXPECT(2143289344, as_uint(NAN) & 0x7fc00000);
    EXPECT(1, isnan(NAN) && !isinf(NAN) && !isnormal(NAN));
    EXPECT(1, NAN != NAN && NAN != INFINITY);
    EXPECT(0, NAN == NAN || NAN == INFINITY || NAN == -INFINITY);
    EXPECT(0, NAN < INFINITY || NAN > INFINITY || NAN < -INFINITY || NAN > -INFINITY);
    EXPECT(3, isnan(INFINITY - INFINITY) + isnan(0.0f * INFINITY) + isnan(INFINITY / INFINITY));
    EXPECT(1, isnan(0.0f / 0.0f));

// == constants.huge_double
    EXPECT(8, sizeof(HUGE_VAL));
    EXPECT(2146435072, as_ulong((double)HUGE_VAL) >> 32);
    EXPECT(0, as_ulong((double)HUGE_VAL));
    EXPECT(1, HUGE_VAL == HUGE_VALF && HUGE_VAL == INFINITY);
    EXPECT(1, isinf(HUGE_VAL) && !isnormal(HUGE_VAL) && !isnan(HUGE_VAL));

// == constants.literals
    enum { FIRST, FIFTH = 4, SIXTH, BELOW = -2 };
    EXPECT(3, FIRST + SIXTH + BELOW);
    EXPECT(511, 0777);
    EXPECT(-1, '\xff');
    EXPECT(1069547520, as_uint(0x.cp1f));
    EXPECT(2147483648, as_uint(-0.0f));
    EXPECT(0, -1 < 1u);
    EXPECT(1, -1 < (ushort)1);
    EXPECT(-3, -7 / 2);
    EXPECT(-1, -7 % 2);
    EXPECT(2, 1 << 33);
    EXPECT(256, (uchar)1 << 8);
    EXPECT(1, (bool)256 && (bool)0.5f);

// == macros.image_support
#ifdef __IMAGE_SUPPORT__
    uint images = __IMAGE_SUPPORT__ == 1 ? 1 : 2;
#else
    uint images = 0;
#endif
    EXPECT(IMAGES, images);

// == macros.device
#ifdef __ENDIAN_LITTLE__
    uint little = __ENDIAN_LITTLE__ == 1 ? 1 : 2;
#else
    uint little = 0;
#endif
#ifdef __FAST_RELAXED_MATH__
    uint relaxed = 1;
#else
    uint relaxed = 0;
#endif
    EXPECT(LITTLE, little);
    EXPECT(0, relaxed);
    EXPECT(VERSION, __OPENCL_VERSION__);

// == macros.relaxed
#ifdef __FAST_RELAXED_MATH__
    uint relaxed = __FAST_RELAXED_MATH__;
#else
    uint relaxed = 0;
#endif
    EXPECT(1, relaxed);

// == macros.version_is_plausible
    EXPECT(NO_LATER_VERSION, __OPENCL_VERSION__);

// == macros.source
__kernel_exec(1, int) void OWN(hinted)(global uint *out) { *out = 1; }
kernel_exec(4, float4) void OWN(hinted_too)(global uint *out) { *out = 2; }
uint OWN(initial)(void) { return __func__[0]; }
// --
    EXPECT(120, __OPENCL_C_VERSION__);
    EXPECT(100, CL_VERSION_1_0);
    EXPECT(110, CL_VERSION_1_1);
    EXPECT(120, CL_VERSION_1_2);
    EXPECT(105, OWN(initial)());
#line 7000 "a/b.cl"
    EXPECT(7000, __LINE__);
    EXPECT(7001, __LINE__);
    EXPECT(7, sizeof(__FILE__));
    uint differences = 0;
    for (uint i = 0; i < given[7] - 1000; i++) differences += __FILE__[i] != "a/b.cl"[i];
    EXPECT(0, differences);

// == macros.newer
    EXPECT(LANGUAGE, __OPENCL_C_VERSION__);
    EXPECT(200, CL_VERSION_2_0);
    EXPECT(VERSION, __OPENCL_VERSION__);
    global uint *nothing = NULL;
    EXPECT(1, !nothing && given != NULL);
