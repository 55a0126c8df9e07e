/*!
[config]
name: Found by clproof hunt from seed 102849
build_options: -cl-std=CL1.2 -w

[test]
kernel_name: generated
dimensions: 1
global_size: 1 0 0
local_size: 1 0 0
arg_in: 0 buffer uint[1] 0x1
arg_out: 0 buffer uint[1] 0x0
arg_in: 1 buffer uint[11] 0x1 0x9dc0 0x4b926b57 0xb8ef 0xf 0xc3d56b77 0xed100ba8 0xaba3df2c \
    0x14b5 0x7c957dd3 0x7
arg_out: 1 buffer uint[11] 0x1 0x9dc0 0x4b926b57 0xb8ef 0xf 0xc3d56b77 0xed100ba8 0xaba3df2c \
    0x14b5 0x7c957dd3 0x7
!*/

typedef union { uint m0[8]; ushort4 m1[4]; ushort4 m2[4]; ulong m3[4]; float m4[8]; } Overlay;

kernel void generated(global uint *out, global uint *in) {
    uint lid = get_local_id(0);
    {
        Overlay u8 = {{1u, 0u, 1u, 0u, 1u, 6u, lid}};
        if (lid > 1u) {
            goto label1;
        }
        { float value = (float)(uchar)u8.m1[1u].s0; u8.m4[lid] = value; }
    } label1:;
    Overlay u13 = {{0u}};
    uint i18 = 0u;
    do {
        i18 += 1u;
        Overlay u19 = {{2u}};
        u19.m4[in[10u]] = 1.0f;
        out[0u] = (uint)u19.m3[1u];
    } while (i18 < 2u);
    u13.m3[lid] = 0UL;
    out[0u] = (uint)u13.m2[3u].s3;
}
