// `U` is an unsigned type of `BITS` bits, and `S` its signed twin. No signed value overflows.

// == idiom.rotate
    uint count = y & (BITS - 1);
    RESULT(x << 1 | x >> (BITS - 1));
    RESULT((U)(x << 3) + (x >> (BITS - 3)));
    RESULT(x >> 7 | (WIDE)x << (BITS - 7));
    RESULT((WIDE)x << (BITS / 2) ^ x >> (BITS / 2));
    RESULT((WIDE)x << count | x >> (-count & (BITS - 1)));
    RESULT(x >> count | (WIDE)x << (-count & (BITS - 1)));
    RESULT(x << 3 | z >> (BITS - 3));
    RESULT(count ? (WIDE)x << count | z >> (BITS - count) : x);

// == idiom.reverse
// Swaps neighbouring runs of `k` bits.
#define SWAP(v, k) (((v) >> k & (U)~0 / (((WIDE)1 << k) + 1)) | ((v) & (U)~0 / (((WIDE)1 << k) + 1)) << k)
    U bytes = 0, halves = y, bits = 0, runs = x;
    for (int i = 0; i < BITS; i += 8) bytes |= (U)(x >> i & 0xff) << (BITS - 8 - i);
    for (int i = 0; i < BITS; i++) bits = bits << 1 | (x >> i & 1);
    runs = SWAP(runs, 1), runs = SWAP(runs, 2), runs = SWAP(runs, 4);
#if BITS > 8
    halves = SWAP(halves, 8), runs = SWAP(runs, 8);
#endif
#if BITS > 16
    halves = SWAP(halves, 16), runs = SWAP(runs, 16);
#endif
#if BITS > 32
    halves = SWAP(halves, 32), runs = SWAP(runs, 32);
#endif
    RESULT(bytes);
    RESULT(halves);
    RESULT(bits);
    RESULT(runs);

// == idiom.absolute
    S a = SIGNED(x), b = SIGNED(y), c = SIGNED(z);
    U sign = a >> (BITS - 1);
    RESULT(a < 0 ? -x : x);
    RESULT((x ^ sign) - sign);
    RESULT(a > 0 ? -x : x);
    RESULT(x > y ? x - y : y - x);
    RESULT(a > b ? x - y : y - x);
    RESULT((a > 0) - (a < 0));
    RESULT(y ^ ((x ^ y) & -(U)(x < y)));
    RESULT(x < y ? y : x);
    S low = a < b ? a : b, high = a < b ? b : a;
    RESULT(c < low ? low : c > high ? high : c);

// == idiom.saturate
    S a = SIGNED(x), b = SIGNED(y), most = (U)~0 >> 1, quarter = (S)1 << (BITS / 2 - 1);
    U sum = x + y, difference = x - y;
    RESULT(sum < x ? (U)~0 : sum);
    RESULT(x > y ? difference : 0);
    RESULT(x + (x != (U)~0));
    RESULT(SIGNED((x ^ sum) & (y ^ sum)) < 0 ? (a < 0 ? ~most : most) : SIGNED(sum));
    RESULT(b > 0 && a < ~most + b ? ~most : b < 0 && a > most + b ? most : a - b);
    RESULT(a < -quarter ? -quarter : a > quarter - 1 ? quarter - 1 : a);
    RESULT(a < 0 ? 0 : a > 2 * quarter - 1 ? 2 * quarter - 1 : a);

// == idiom.divide
    S a = SIGNED(x);
    RESULT(x / 3);
    RESULT(x / 7);
    RESULT(x % 10);
    RESULT(x / 14);
    RESULT(x / (((WIDE)1 << (BITS - 1)) + 3));
    RESULT(x % 6 == 0);
    RESULT(x % ((WIDE)1 << (y % BITS)));
    RESULT(a / 3);
    RESULT(a / 7);
    RESULT(a / -5);
    RESULT(a % 10);
    RESULT(a / 8);
    RESULT(a % 8);
    RESULT(a / -16);
    RESULT(a % 6 == 0);

// == idiom.count_bits
    uint ones = 0, length = 0, leading = 0, trailing = 0;
    for (U rest = x; rest; rest &= rest - 1) ones++;
    RESULT(ones);
    U sums = x - (x >> 1 & (U)~0 / 3);
    sums = (sums & (U)~0 / 5) + (sums >> 2 & (U)~0 / 5);
    sums = (sums + (sums >> 4)) & (U)~0 / 17;
    RESULT((U)((WIDE)sums * ((U)~0 / 255)) >> (BITS - 8));
    for (U rest = x; rest; rest >>= 1) length++;
    RESULT(length);
    if (x) for (U rest = x; SIGNED(rest) >= 0; rest <<= 1) leading++;
    RESULT(x ? leading : BITS);
    while (trailing < BITS && !(x >> trailing & 1)) trailing++;
    RESULT(trailing);
    U parity = x;
    for (int step = BITS / 2; step; step /= 2) parity ^= parity >> step;
    RESULT(parity & 1);
    RESULT(x && !(x & (x - 1)));

// == idiom.carry
    RESULT(z + ((U)(x + y) < x));
    RESULT(z - ((U)(x - y) > x));
    WIDE mask = (U)~0 >> (BITS / 2), xl = x & mask, xh = x >> (BITS / 2), yl = y & mask, yh = y >> (BITS / 2);
    WIDE first = xh * yl + (xl * yl >> (BITS / 2)), second = xl * yh + (first & mask);
    RESULT(xh * yh + (first >> (BITS / 2)) + (second >> (BITS / 2)));
    RESULT(x != 0 && (U)((WIDE)x * y) / x != y);
    RESULT((x & y) + ((x ^ y) >> 1));
    RESULT((x | y) - ((x ^ y) >> 1));

// == idiom.fields
    uint place = y % BITS;
    RESULT(x >> 3 & 15);
    RESULT(SIGNED((WIDE)x << (BITS - 7)) >> (BITS - 5));
    RESULT(((x >> 2 & 31) ^ 16) - 16);
    RESULT((x & ~(U)0x38) | (y << 3 & 0x38));
    RESULT((x & z) | (y & ~z));
    RESULT(y ^ ((x ^ y) & z));
    RESULT(x & (((WIDE)1 << place) - 1));
    RESULT(x & -x);
    RESULT(SIGNED(x) < 0 ? ~((U)~x >> place) : x >> place);

// == idiom.memory_loops
U OWN(digest)(const U *row) {
    WIDE sum = 0;
    for (int i = 0; i < 24; i++) sum = 3 * sum + row[i];
    return sum;
}
// --
    U first[24], row[24];
    int count = y % 20;
    for (int i = 0; i < 24; i++) first[i] = row[i] = x + i;
    for (int i = 0; i < count; i++) row[i + 2] = 0;
    RESULT(OWN(digest)(row)); // after clearing
    for (int i = count / 2; i > 0; i--) row[i] = z;
    RESULT(OWN(digest)(row)); // after filling backwards
    for (int i = 0; i < count; i++) row[i + 3] = first[i];
    RESULT(OWN(digest)(row)); // after copying
    for (int i = 0; i < count; i++) row[i] = row[i + 2];
    RESULT(OWN(digest)(row)); // after moving down
    for (int i = count; i-- > 0;) row[i + 3] = row[i];
    RESULT(OWN(digest)(row)); // after moving up
    for (int i = 0; i < count; i++) row[i + 2] = row[i];
    RESULT(OWN(digest)(row)); // after repeating a pair, which is no move
