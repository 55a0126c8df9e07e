/*!
[config]
name: Found by clproof hunt from seed 1003909
build_options: -cl-std=CL1.2 -w

[test]
kernel_name: generated
dimensions: 1
global_size: 1 0 0
local_size: 1 0 0
arg_in: 0 buffer uint[1] 1
arg_out: 0 buffer uint[1] 2
!*/

kernel void generated(global uint *out) {
    uint lid = get_local_id(0);
    short4 v7 = (short4)(5);
    uint i10 = lid + 1u;
    while (i10 != 0u) {
        i10 >>= 1u;
        v7.s1 = (short)~as_short((ushort)i10);
    }
    v7 ^= (short4)(1);
    out[0u] = (uint)v7.s0 + (uint)v7.s1;
}
