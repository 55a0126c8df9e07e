/*!
[config]
name: Found by clproof hunt from seed 5054
build_options: -cl-std=CL1.2 -w

[test]
kernel_name: generated
dimensions: 1
global_size: 2 0 0
local_size: 2 0 0
arg_in: 0 buffer uint[2] 0x1 0x2
arg_out: 0 buffer uint[2] 0x0 0xffffffff
!*/

kernel void generated(global uint *out) {
    uint lid = get_local_id(0);
    float v7 = (float)(uchar)lid;
    float v11 = -v7;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[lid] = (uint)convert_int_sat(v11);
}
