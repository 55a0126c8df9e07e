// The operations of generated functions, in integers: IEEE 754 doubles, rounded to nearest even.
typedef ulong real;
#define real_of(bits) (bits)
#define bits_of(x) (x)

#define SIGN 0x8000000000000000UL
#define INFINITE 0x7FF0000000000000UL
#define NOT_A_NUMBER 0x7FF8000000000000UL

// Bit 0 is set if any bits are lost.
static ulong shifted(ulong bits, int by) {
    return by > 62 ? bits != 0 : bits >> by | ((bits & ((1UL << by) - 1)) != 0);
}

// A finite magnitude that is not zero is significand * 2^(exponent - 1023 - 62), with bit 62 leading.
static ulong unpacked(ulong magnitude, int *exponent) {
    int field = magnitude >> 52;
    ulong significand = field == 0 ? magnitude << 1 : magnitude - ((ulong)(field - 1) << 52);
    int by = (int)clz(significand) - 1;
    *exponent = field + 10 - by;
    return significand << by;
}

// The inverse of that, for any significand but zero.
static real packed(ulong sign, int exponent, ulong significand) {
    int excess = 1 - (int)clz(significand);
    significand = excess > 0 ? shifted(significand, 1) : significand << -excess;
    exponent += excess;
    if (exponent > 2046) return sign | INFINITE;
    if (exponent < 1) significand = shifted(significand, 1 - exponent), exponent = 1;
    ulong rounded = (significand + 0x1FF + (significand >> 10 & 1)) >> 10;
    return sign | (((ulong)(exponent - 1) << 52) + rounded);
}

static real plus(real a, real b) {
    real large = (a & ~SIGN) < (b & ~SIGN) ? b : a, small = a ^ b ^ large;
    ulong x = large & ~SIGN, y = small & ~SIGN, opposite = (a ^ b) & SIGN;
    if (x >= INFINITE) return opposite && y == INFINITE ? NOT_A_NUMBER : large;
    if (y == 0) return x == 0 ? a & b : large;
    if (opposite && x == y) return 0;
    int x_exponent, y_exponent;
    x = unpacked(x, &x_exponent);
    y = unpacked(y, &y_exponent);
    y = shifted(y, x_exponent - y_exponent);
    return packed(large & SIGN, x_exponent, opposite ? x - y : x + y);
}

static real minus(real a, real b) {
    return plus(a, b ^ SIGN);
}

static real times(real a, real b) {
    ulong x = a & ~SIGN, y = b & ~SIGN, sign = (a ^ b) & SIGN;
    if (x > INFINITE || y > INFINITE) return NOT_A_NUMBER;
    if (x == INFINITE || y == INFINITE) return x == 0 || y == 0 ? NOT_A_NUMBER : sign | INFINITE;
    if (x == 0 || y == 0) return sign;
    int x_exponent, y_exponent;
    x = unpacked(x, &x_exponent);
    y = unpacked(y, &y_exponent);
    // By halves, since drivers have had bugs in mul_hi of ulong.
    ulong x_low = (uint)x, y_low = (uint)y;
    ulong middle = (x >> 32) * y_low + x_low * (y >> 32) + (x_low * y_low >> 32);
    ulong high = (x >> 32) * (y >> 32) + (middle >> 32);
    return packed(sign, x_exponent + y_exponent - 1021, high | (x * y != 0));
}

static real over(real a, real b) {
    ulong x = a & ~SIGN, y = b & ~SIGN, sign = (a ^ b) & SIGN, quotient = 0;
    if (x > INFINITE || y > INFINITE || (x == y && (x == 0 || x == INFINITE))) return NOT_A_NUMBER;
    if (x == INFINITE || y == 0) return sign | INFINITE;
    if (x == 0 || y == INFINITE) return sign;
    int x_exponent, y_exponent;
    x = unpacked(x, &x_exponent);
    y = unpacked(y, &y_exponent);
    for (int bit = 0; bit < 56; bit++) {
        quotient = quotient << 1 | (x >= y);
        x = (x >= y ? x - y : x) << 1;
    }
    return packed(sign, x_exponent - y_exponent + 1023, quotient << 7 | (x != 0));
}

// In the order of the values, with both zeros alike.
static long rank_of(real x) {
    return x & SIGN ? -as_long(x & ~SIGN) : as_long(x);
}

#define are_numbers(a, b) (((a) & ~SIGN) <= INFINITE && ((b) & ~SIGN) <= INFINITE)
#define is_less(a, b) are_numbers(a, b) && rank_of(a) < rank_of(b)
#define is_at_most(a, b) are_numbers(a, b) && rank_of(a) <= rank_of(b)
#define is_equal(a, b) are_numbers(a, b) && rank_of(a) == rank_of(b)
