/*!
[config]
name: Found by clproof hunt from seed 1003410
build_options: -cl-std=CL1.2 -w

[test]
kernel_name: generated
dimensions: 1
global_size: 1 0 0
local_size: 1 0 0
arg_in: 0 buffer uint[1] 1
arg_out: 0 buffer uint[1] 25569
!*/

kernel void generated(global uint *out) {
    uint lid = get_local_id(0);
    uint2 v10 = (uint2)(0xffff65e0u, 25569u);
    v10 -= (uint2)(lid) % (uint2)(3u);
    v10.s0 = 1u;
    out[0u] = v10.s1;
}
