/*!
[config]
name: Found by clproof hunt from seed 1003244
build_options: -cl-std=CL1.2 -w

[test]
kernel_name: generated
dimensions: 1
global_size: 1 0 0
local_size: 1 0 0
arg_in: 0 buffer uint[1] 1
arg_out: 0 buffer uint[1] 1
!*/

kernel void generated(global uint *out) {
    uint3 v5 = (uint3)(1u);
    uint3 v6 = (uint3)(0u);
    v6 = (rotate(v5.s1122, (uint4)((uint)get_local_id(0))) % (uint4)(6u)).s310;
    v5 = (uint3)(0u, 1u, 0u) * v6.s21222111.s255;
    out[0u] = v5.s0 + v5.s1;
}
