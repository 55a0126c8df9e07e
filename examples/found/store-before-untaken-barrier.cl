/*!
[config]
name: Found by clproof hunt from seed 2019
build_options: -cl-std=CL1.2 -w

[test]
kernel_name: generated
dimensions: 1
global_size: 1 0 0
local_size: 1 0 0
arg_in: 0 buffer uint[1] 1
arg_out: 0 buffer uint[1] 31
!*/

kernel void generated(global uint *out) {
    uint lid = get_local_id(0);
    uint gid = get_global_id(0);
    out[gid] *= 31u;
    if (as_int(lid)) {
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    }
}
