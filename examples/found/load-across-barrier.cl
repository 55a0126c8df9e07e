/*!
[config]
name: Found by clproof hunt from seed 2
build_options: -cl-std=CL1.2 -w

[test]
kernel_name: generated
dimensions: 1
global_size: 1 0 0
local_size: 1 0 0
arg_in: 0 buffer uint[1] 1
arg_out: 0 buffer uint[1] 63
arg_in: 1 buffer uint[1] 3981709119
arg_out: 1 buffer uint[1] 7
!*/

kernel void generated(global uint *out, global uint *g5) {
    uint lid = get_local_id(0);
    uchar v9 = (uchar)g5[lid];
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    g5[0u] = 7u;
    out[0u] = (uint)v9;
}
