/*!
[config]
name: Found by clproof hunt from seed 101087
build_options: -cl-std=CL1.2 -w

[test]
kernel_name: generated
dimensions: 1
global_size: 1 0 0
local_size: 1 0 0
arg_in: 0 buffer uint[1] 0x1
arg_out: 0 buffer uint[1] 0x0
!*/

kernel void generated(global uint *out) {
    uint lid = get_local_id(0);
    local ulong l5[5];
    l5[lid] = clamp((ulong)lid, 8UL, 0xfffffffffffffffeUL);
    int v22 = (as_int(0xffffffffu * (uint)l5[lid]) >> 16) + 1;
    out[0u] = (uint)v22;
}
