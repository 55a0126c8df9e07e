/*!
[config]
name: Found by clproof hunt from seed 101530
build_options: -cl-std=CL1.2 -w

[test]
kernel_name: generated
dimensions: 1
global_size: 1 0 0
local_size: 1 0 0
arg_in: 0 buffer uint[2] 0x19e21e15 0x802e3858
arg_out: 0 buffer uint[2] 0x19e21e15 0x7
!*/

kernel void generated(global uint *totals) {
    uint lid = get_local_id(0);
    uint3 v26 = ((uint3)(lid) / (uint3)(1025u)) + convert_uint3((short3)(7));
    totals[1u] = v26.s2;
}
