/*!
[config]
name: Found by clproof hunt from seed 1000416
build_options: -cl-std=CL1.2 -w -cl-opt-disable

[test]
kernel_name: generated
dimensions: 1
global_size: 1 0 0
local_size: 1 0 0
arg_in: 0 buffer uint[1] 1
arg_out: 0 buffer uint[1] 1
!*/

typedef struct { int3 m0; uint m1; uint m2; ushort m3; } Record;

kernel void generated(global uint *out) {
    Record s16 = {(int3)(1), 1u};
    out[0u] = s16.m1;
}
