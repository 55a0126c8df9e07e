/*!
[config]
name: Found by clproof hunt from seed 5712
build_options: -w
require_device_features: __opencl_c_work_group_collective_functions

[test]
kernel_name: generated
dimensions: 1
global_size: 8 0 0
local_size: 8 0 0
arg_in: 0 buffer uint[8] 0x1 0x2 0x3 0x4 0x5 0x6 0x7 0x8
arg_out: 0 buffer uint[8] repeat 0xa9b7
arg_in: 1 buffer uint[12] 0xc8911156 0x8d7d2701 0xf 0x1c4f92a3 0xdba5f795 0xa9b7 0x235 0xa05f34a5 \
    0x80c6 0x7b65e8f0 0xa2c0 0xf
arg_out: 1 buffer uint[12] 0xc8911156 0x8d7d2701 0xf 0x1c4f92a3 0xdba5f795 0xa9b7 0x235 0xa05f34a5 \
    0x80c6 0x7b65e8f0 0xa2c0 0xf
!*/

kernel void generated(global uint *out, global uint *in) {
    uint size = get_local_size(0);
    uint lid = get_local_id(0);
    int v11 = 0;
    v11 = work_group_broadcast(as_int(in[(lid + 4u) % 16u]), 1u % size);
    out[lid] = (uint)v11;
}
