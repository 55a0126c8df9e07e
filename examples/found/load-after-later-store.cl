/*!
[config]
name: Found by clproof hunt from seed 5009
build_options: -cl-std=CL1.2 -w

[test]
kernel_name: generated
dimensions: 1
global_size: 1 0 0
local_size: 1 0 0
arg_in: 0 buffer uint[1] 0x1
arg_out: 0 buffer uint[1] 0xe98b3
arg_in: 1 buffer uint[1] 0x83a68132
arg_out: 1 buffer uint[1] 0x0
!*/

kernel void generated(global uint *out, global uint *g6) {
    uint gid = get_global_id(0);
    ushort v11 = (ushort)g6[gid];
    g6[0u] = 0u;
    for (uint i13 = 0u; i13 < 4u; i13 += 1u) {
        out[gid] *= 31u;
    }
    out[gid] += (uint)v11;
}
