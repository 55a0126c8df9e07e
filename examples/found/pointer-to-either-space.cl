/*!
[config]
name: Found by clproof hunt from seed 5066
build_options: -w
require_device_features: __opencl_c_generic_address_space

[test]
kernel_name: generated
dimensions: 1
global_size: 8 0 0
local_size: 8 0 0
arg_in: 0 buffer uint[11] 0xaff4 0x45cf 0xd 0x8f8b 0x6fc5feb8 0x20b1 0xaf621c1c 0x9 \
    0x44dd6838 0xe6a1 0xb
arg_out: 0 buffer uint[11] 0xaff4 0x45cf 0xd 0x8f8b 0x6fc5feb8 0x20b1 0xaf621c1c 0x9 \
    0x44dd6838 0xe6a1 0xb
arg_in: 1 buffer uint[8] 0x6f141b65 0x6 0x4f9d 0x382f39a8 0xd9dde87 0x8d74 0x337d1a34 0x2fe0
arg_out: 1 buffer uint[8] repeat 0x7
!*/

kernel void generated(global uint *in, global uint *g8) {
    uint lid = get_local_id(0);
    uint gid = get_global_id(0);
    local uint l9[16];
    uint *p15 = &l9[7u];
    if (7u <= ((6u < ((uint)get_local_id(1) + 14u)) ? in[(lid + 3u) % 16u] : lid)) {
        p15 = &g8[gid];
    }
    *p15 = 7u;
}
