/*!
[config]
name: Found by clproof hunt from seed 5737
build_options: -cl-std=CL1.2 -w -cl-opt-disable

[test]
kernel_name: generated
dimensions: 1
global_size: 2 0 0
local_size: 2 0 0
arg_in: 0 buffer uint[2] 0x1 0x2
arg_out: 0 buffer uint[2] repeat 0x0
!*/

void f0(void) {
    if (as_int(0u)) {
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}

kernel void generated(global uint *out) {
    uint lid = get_local_id(0);
    if (lid == 0u) {
        f0();
    }
    out[lid] = 0u;
}
