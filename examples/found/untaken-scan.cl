/*!
[config]
name: Found by clproof hunt from seed 42
build_options: -w
require_device_features: __opencl_c_work_group_collective_functions

[test]
kernel_name: generated
dimensions: 1
global_size: 8 0 0
local_size: 8 0 0
arg_in: 0 buffer uint[8] repeat 1
arg_out: 0 buffer uint[8] repeat 0
!*/

kernel void generated(global uint *out) {
    uint size = get_local_size(0);
    uint lid = get_local_id(0);
    uint gid = get_global_id(0);
    short v7 = (short)0;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lid >= size) {
        if (size != 0u) {
            uint v13 = 0u;
            v13 = work_group_scan_inclusive_min(1u);
        }
        v7 = (short)1;
    }
    out[gid] = (uint)v7;
}
