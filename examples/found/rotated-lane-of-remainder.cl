/*!
[config]
name: Found by clproof hunt from seed 100280
build_options: -cl-std=CL1.2 -w

[test]
kernel_name: generated
dimensions: 1
global_size: 1 0 0
local_size: 1 0 0
arg_in: 0 buffer uint[1] 0x1
arg_out: 0 buffer uint[1] 0x8
!*/

kernel void generated(global uint *out) {
    uint lid = get_local_id(0);
    ulong2 v6 = ((ulong2)((ulong)lid) % (ulong2)(0xa978559439c3d5a6UL)) + rotate((ulong2)(2UL), (ulong2)(2UL));
    float w8 = convert_float3(convert_uchar3(v6.s111)).s0;
    out[0u] = (uint)convert_int_sat(w8);
}
