/*!
[config]
name: Found by clproof hunt from seed 5283
build_options: -cl-std=CL1.2 -w

[test]
kernel_name: generated
dimensions: 1
global_size: 4 0 0
local_size: 4 0 0
arg_in: 0 buffer uint[4] 0x1 0x2 0x3 0x4
arg_out: 0 buffer uint[4] repeat 0x3
!*/

uint f0(local uint *l5) {
    uint size = get_local_size(0);
    uint lid = get_local_id(0);
    return ((lid + 3u) % 8u) - l5[lid % size];
}

void f1(uint v10, uint v11, global uint *out, local uint *l5) {
    uint gid = get_global_id(0);
    uint i12 = 2u;
    i12 -= 1u;
    f0(l5);
    out[gid] *= 0u;
}

kernel void generated(global uint *out) {
    uint lid = get_local_id(0);
    local uint l5[64];
    l5[lid] = 7u;
    barrier(CLK_LOCAL_MEM_FENCE);
    f1(1u, 7u, out, l5);
    out[lid] = 3u;
}
