/*!
[config]
name: Found by clproof hunt from seed 2203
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
    uint lid = get_local_id(0);
    local uint l5[16];
    l5[0u] = 1u;
    uint v8 = 0u;
    do {
        v8 = atomic_or(&l5[0u], 1u);
    } while (1u < lid);
    out[0u] = v8;
}
