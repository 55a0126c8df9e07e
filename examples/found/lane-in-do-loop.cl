/*!
[config]
name: Found by clproof hunt from seed 2220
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
    uint8 v7 = (uint8)(1u);
    uint v9 = (uint)get_local_id(0);
    do {
        v7.s7 = 7u << v9;
        v9 = hadd(v9, 4u);
    } while (3 < as_int(v9));
    out[0u] = v7.s7;
}
