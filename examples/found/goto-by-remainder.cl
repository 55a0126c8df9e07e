/*!
[config]
name: Found by clproof hunt from seed 103644
build_options: -cl-std=CL1.2 -w -cl-opt-disable

[test]
kernel_name: generated
dimensions: 1
global_size: 3 0 0
local_size: 3 0 0
!*/

kernel void generated(void) {
    uint lid = get_local_id(0);
    local int l5[4];
    l5[lid] = 0;
    float v7 = 1.0f;
    uint v8 = 3u;
    label1: {
        if (((uint)l5[lid] % 4u) > 1u) {
            goto label1;
        }
        v8 += lid;
        if (0.0f < remainder((float)(uchar)v8 * 0.25f, v7)) {
            goto label1;
        }
        float v17 = 0.0f;
        v17 = ldexp((float)(uchar)lid, 0);
    }
}
