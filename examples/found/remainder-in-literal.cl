/*!
[config]
name: Found by clproof hunt from seed 1002080
build_options: -cl-std=CL1.2 -w

[test]
kernel_name: generated
dimensions: 1
global_size: 1 0 0
local_size: 1 0 0
arg_in: 0 buffer uint[1] 1
arg_out: 0 buffer uint[1] 2
!*/

kernel void generated(global uint *out) {
    uint lid = get_local_id(0);
    char4 v9 = (char4)(1);
    float3 a15[3] = {(float3)(1.0f)};
    char4 *p16 = &v9;
    float3 *p17 = &a15[lid];
    *p16 = (char4)(as_char((uchar)lid)) ? (char4)(1) : (char4)((char2)(1), convert_char2_sat_rtn((*p17).s22) % (char2)(3));
    out[0u] = (uint)v9.s0 + (uint)v9.s2;
}
