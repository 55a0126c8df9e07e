/*!
[config]
name: Found by clproof hunt from seed 1000736
build_options: -cl-std=CL1.2 -w

[test]
kernel_name: generated
dimensions: 1
global_size: 1 0 0
local_size: 1 0 0
arg_in: 0 buffer uint[1] 1
arg_out: 0 buffer uint[1] 7
!*/

kernel void generated(global uint *out) {
    uint2 v9 = (uint2)((uint)get_group_id(1)) / (uint2)(0x4000001u);
    v9.s0 = 1u;
    v9 += (uint2)(7u);
    out[0u] = v9.s1;
}
