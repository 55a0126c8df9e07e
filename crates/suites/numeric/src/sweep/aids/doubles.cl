// The operations of generated functions, on the device's own doubles.
#pragma OPENCL FP_CONTRACT OFF
typedef double real;
#define real_of(bits) as_double(bits)
#define bits_of(x) as_ulong(x)
#define plus(a, b) a + b
#define minus(a, b) a - b
#define times(a, b) a * b
#define over(a, b) a / b
#define is_less(a, b) a < b
#define is_at_most(a, b) a <= b
#define is_equal(a, b) a == b
