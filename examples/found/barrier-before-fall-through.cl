/*!
[config]
name: Found by clproof hunt from seed 38
build_options: -cl-std=CL1.2 -w

[test]
kernel_name: generated
dimensions: 1
global_size: 1 0 0
local_size: 1 0 0
!*/

kernel void generated(void) {
    uint lid = get_local_id(0);
    local uint l7[33];
    l7[0u] = 0u;
    float v18 = 0.0f;
    switch (lid) {
    case 0u: {
        v18 = 1.0f;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    case 1u: {
        atomic_sub(&l7[0u], ((short)0 != convert_short_sat_rtn(v18)) ? 0u : 1u);
    }
    }
}
