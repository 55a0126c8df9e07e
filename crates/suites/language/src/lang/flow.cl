// `table` and `weights` have 61 entries.

// == flow.branches
    uint rung = x % 11, value;
    if (rung == 0) value = y;
    else if (rung == 1) value = ~y;
    else if (rung == 2) value = z;
    else if (rung == 3) value = 0xdead0003;
    else if (rung == 4) value = y ^ z;
    else if (rung == 5) value = y & z;
    else if (rung == 6) value = 0x80000006;
    else if (rung == 7) value = y >> 4;
    else value = 77;
    RESULT(value);
    uint order = 5;
    if (x < y)
        if (y < z) order = 1;
        else if (x < z) order = 2;
        else order = 3;
    else if (x < z) order = 4;
    RESULT(order);
    // A compiler may turn a chain of constants into a table of its own.
    int key = y % 13;
    if (key == 0) *out = 0x9e3779b9;
    else if (key == 1) *out = 0x3c6ef372;
    else if (key == 2) *out = 0x0badcafe;
    else if (key == 3) *out = 5;
    else if (key == 4) *out = 0xfffffff0;
    else if (key == 5) *out = 0x80000000;
    else if (key == 6) *out = 0x00c0ffee;
    else if (key == 7) *out = 0x71717171;
    else *out = 404;
    uint chosen = *out;
    RESULT(chosen);
    RESULT(z); // and then, for an odd x, an entry of the table
    if (x % 2 == 0) return;
    out[-1] = table[y % 61];

// == flow.switch
    uint dense = y, sparse = 99, looped = 0;
    switch (x % 9) {
        case 0: dense += 5;
        case 1: dense ^= z; break;
        case 5:
        case 2: dense >>= 1; break;
        default: dense--;
        case 6: dense *= 3;
        case 7: dense = ~dense;
    }
    RESULT(dense);
    switch (as_int(x)) {
        case -1: sparse = 14; break;
        case INT_MIN: sparse = 13; break;
        case 0xffff: sparse = 12; break;
        case 7: sparse = 11; break;
        case 0: sparse = 10;
    }
    RESULT(sparse);
    for (int place = 0; place < 16; place += 2) {
        switch (z >> place & 3) {
            case 0: continue;
            case 1: looped++; break;
        }
        looped = 31 * looped + 9;
    }
    RESULT(looped);

// == flow.loops
    uint digits = 0, filtered = 0, triangle = 0, rest = z;
    RESULT(0); // and then a walk round the table, summed in place
    for (uint left = y % 600, at = x % 61; left; left--) {
        out[-1] = 31 * out[-1] + table[at];
        if (++at == 61) at = 0;
    }
    do digits++; while (rest /= 10);
    RESULT(digits);
    for (uint place = 0; place < 32; place++) {
        if ((y >> place & 7) == 7) break;
        if (!(x >> place & 1)) continue;
        filtered = 31 * filtered + place;
    }
    RESULT(filtered);
    for (uint row = 0; row < x % 7; row++)
        for (uint column = row; column < y % 9; column++) triangle = 31 * triangle + 8 * row + column;
    RESULT(triangle);

// == flow.goto
    uint found = 99, value = z % 1000 + 1, steps = 0;
    for (uint nibble = 0; nibble < 8; nibble++)
        for (uint bit = 0; bit < 4; bit++)
            if ((x & y) >> (4 * nibble + bit) & 1) {
                found = 10 * nibble + bit;
                goto done;
            }
done:
    RESULT(found);
again:
    if (value == 1) goto end;
    steps++;
    if (value % 2) {
        value = 3 * value + 1;
        goto again;
    }
    value /= 2;
    goto again;
end:
    RESULT(steps);

// == flow.short_circuit
bool OWN(seen)(uint *trail, uint mark, uint value) {
    *trail = 10 * *trail + mark;
    return value % 2;
}
// --
    uint trail = 0;
    RESULT((OWN(seen)(&trail, 1, x) && OWN(seen)(&trail, 2, y)) || !OWN(seen)(&trail, 3, z));
    OWN(seen)(&trail, 4, x >> 1) ? OWN(seen)(&trail, 5, y) : OWN(seen)(&trail, 6, z);
    RESULT(trail);
    RESULT(y != 0 && x / y > 2);

// == call.functions
typedef struct { uchar tag; uint3 three; uint row[5]; } OWN(Record);
OWN(Record) OWN(changed)(OWN(Record) copy, uint at) {
    copy.row[at]++, copy.three = copy.three.zxy;
    return copy;
}
static int OWN(narrow)(char a, ushort b) { return a * b; }
static inline void OWN(order)(uint *low, uint *high) {
    if (*low <= *high) return;
    uint larger = *low;
    *low = *high, *high = larger;
}
void OWN(add_entries)(global uint *sum, constant uint *table, uint count);
kernel void OWN(unused)(global uint *out) { *out = 1; }
void OWN(add_entries)(global uint *sum, constant uint *table, uint count) {
    for (uint i = 0; i < count; i++) *sum = 31 * *sum + table[i];
}
// --
    OWN(Record) record = {z, (uint3)(x, y, 0), {y, y, y, y, y}}, other = OWN(changed)(record, x % 5);
    RESULT(other.row[x % 5] ^ other.tag ^ other.three.x);
    RESULT(record.row[x % 5]);
    RESULT(OWN(narrow)(as_char((uchar)x), y));
    uint low = x, high = y;
    OWN(order)(&low, &high);
    RESULT(high - low);
    RESULT(z); // and then what a function adds to it
    for (uint i = 0; i < x % 5; i++) OWN(add_entries)(out - 1, table, y % 6);

// == call.kernel
kernel void OWN(callee)(PARAMETERS) {
    OPERANDS;
    uint sum = x ^ z;
    for (uint i = 0; i < y % 8; i++) sum = 31 * sum + table[i];
    RESULT(sum);
}
// --
    for (uint i = 0; i <= z % 3; i++) {
        *out = i;
        OWN(callee)(in, out - id * results, results, table, weights);
    }

// == pointer.casts
    global const uchar *bytes = (global const uchar *)in + 12 * id;
    RESULT(((global const uint *)bytes)[2]);
    RESULT(bytes[4] + bytes[5] + bytes[6] + bytes[7]);
    uint word = x;
    for (uchar *byte = (uchar *)&word; byte < (uchar *)(&word + 1); byte++) *byte = ~*byte;
    RESULT(word);
    uint4 four = (uint4)(x, x, x, x);
    ((uint *)&four)[1 + z % 3] = y;
    RESULT(z % 3 == 0 ? four.y : z % 3 == 1 ? four.z : four.w);
    RESULT(((global const struct { uint first, rest[2]; } *)in)[id].rest[1]);

// == pointer.aliases
uint OWN(write_both)(uint *a, uint *b) {
    *a = 5, *b += 9;
    return *a;
}
// --
    uint cells[3] = {x, y, z};
    RESULT(OWN(write_both)(cells + x % 3, cells + y % 3));
    RESULT(cells[0] ^ cells[1] ^ cells[2]);
    uint kept = y, other = 1;
    uchar *bytes = (uchar *)(z % 2 ? &kept : &other);
    bytes[0] = bytes[1] = bytes[2] = bytes[3] = 0;
    RESULT(kept);

// == private_space.arrays
    uchar counts[4][4] = {{0}};
    for (int place = 0; place < 32; place += 4) counts[x >> place & 3][x >> (place + 2) & 3]++;
    uint digest = 0;
    for (int i = 0; i < 16; i++) digest = 31 * digest + counts[i / 4][i % 4];
    RESULT(digest);
    uint sorted[5] = {x, y, z, x ^ y, 1 << 20};
    for (int i = 1; i < 5; i++) {
        uint value = sorted[i];
        int at = i;
        for (; at > 0 && sorted[at - 1] > value; at--) sorted[at] = sorted[at - 1];
        sorted[at] = value;
    }
    RESULT(sorted[y % 5]);
    uint initial[6] = {3, x, [4] = y};
    RESULT(initial[z % 6]);

// == constant_space.arguments
    RESULT(table[x % 61]);
    RESULT(weights[y % 61] * (table[x % 61] & 255));
    float sum = 0;
    for (constant float *at = weights; at < weights + 3 * (z % 21); at += 3) sum += *at;
    RESULT(sum);
    RESULT(table[60]);

// == constant_space.large
    RESULT(table[x]);
    RESULT(weights[y] * (table[z] & 255));

// == attribute.unroll
    uint whole = x, partly = x, never = x, i = 0;
    __attribute__((opencl_unroll_hint))
    for (uint j = 0; j < 12; j++) whole = 31 * whole + j;
    __attribute__((opencl_unroll_hint(4)))
    while (i < y % 23) partly = 31 * partly + i++;
    i = 0;
    __attribute__((opencl_unroll_hint(1)))
    do never = 31 * never + i; while (++i < y % 5);
    RESULT(whole);
    RESULT(partly);
    RESULT(never);

// == attribute.size_hint
// A hint binds nobody: 1,024 items are not a multiple of this size.
#define SUM uint sum = x ^ z; for (uint i = 0; i < y % 8; i++) sum = 31 * sum + table[i]; RESULT(sum)
kernel __attribute__((work_group_size_hint(7, 3, 1))) void OWN(hinted)(PARAMETERS) { OPERANDS; SUM; }
// --
    SUM;

// == attribute.vec_type_hint
#define SUM uint sum = x ^ z; for (uint i = 0; i < y % 8; i++) sum = 31 * sum + table[i]; RESULT(sum)
kernel __attribute__((vec_type_hint(TYPE$))) void OWN(hinted$)(PARAMETERS) { OPERANDS; SUM; }
// --

// == arithmetic
    TYPE4 a = (TYPE4)(x, y, z, ~y), b = (TYPE4)(y, z, ~x, x), c = (TYPE4)(z, x, y, ~z);
    RESULT(x + y);
    RESULT(x - y);
    RESULT(x * y);
    RESULT(x * y + z);
    RESULT2(a.lo + b.lo);
    RESULT2(a.lo - b.lo);
    RESULT2(a.lo * b.lo);
    RESULT2(a.lo * b.lo + c.lo);
    RESULT4(a + b);
    RESULT4(a - b);
    RESULT4(a * b);
    RESULT4(a * b + c);

// == cast
    union { T real; U bits; } from_signed = {(T)SIGNED(x)}, from_unsigned = {(T)(U)(x / 2)};
    RESULT(from_signed.bits);
    RESULT(from_unsigned.bits);
    // In memory, so that the way back is a conversion of its own.
    volatile T real = (T)(SIGNED(y) / 2);
    RESULT((S)real);
    RESULT((S)(real * (T)0.125f));

// == cast.from_integer
    union { T real; U bits; } cast = {(T)SIGNED(x)};
    RESULT(cast.bits);

// == cast.to_integer
    // The sign and fraction of `x`, at any exponent from -2 to the greatest that is in range.
    const U fraction = BITS == 16 ? 10 : BITS == 32 ? 23 : 52, bias = BITS == 16 ? 15 : BITS == 32 ? 127 : 1023;
    const U bits = (x & ~((2 * bias + 1) << fraction)) | (bias - 2 + y % (BITS + 1)) << fraction;
    RESULT((S)as_TYPE(bits));
