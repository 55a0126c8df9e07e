/*!
[config]
name: Found by clproof hunt from seed 5026
build_options: -cl-std=CL1.2 -w -cl-opt-disable

[test]
kernel_name: generated
dimensions: 2
global_size: 2 5 0
local_size: 1 5 0
!*/

kernel void generated(void) {
    uint size = get_local_size(0) * get_local_size(1);
    uint lid = get_local_id(1) * get_local_size(0) + get_local_id(0);
    uint gid = (get_group_id(1) * get_num_groups(0) + get_group_id(0)) * size + lid;
    float v8 = 1.0f;
    switch ((uint)get_group_id(1)) {
    case 0u: {
        for (uint i16 = 0u; i16 < 2u; i16 += 1u) {
        }
    }
    case 1u: {
        v8 = (float)(uchar)gid;
    }
    }
}
