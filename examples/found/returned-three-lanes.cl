/*!
[config]
name: Found by clproof hunt from seed 100326
build_options: -cl-std=CL1.2 -w -cl-opt-disable

[test]
kernel_name: generated
dimensions: 1
global_size: 1 0 0
local_size: 1 0 0
arg_in: 0 buffer uint[1] 0x1
arg_out: 0 buffer uint[1] 0x2
!*/

uchar3 f0(void) {
    return (uchar3)(9, 3, 4) / (uchar3)(4);
}

kernel void generated(global uint *out) {
    uchar3 v18 = (uchar3)(0);
    v18 = f0();
    out[0u] = (uint)v18.s0;
}
