/*!
[config]
name: Found by clproof hunt from seed 8
build_options: -cl-std=CL1.2 -w -cl-opt-disable

[test]
kernel_name: generated
dimensions: 1
global_size: 1 0 0
local_size: 1 0 0
arg_in: 0 buffer uint[1] 1
arg_out: 0 buffer uint[1] 0
!*/

void f0(void) {
    uint lid = get_local_id(0);
    ushort v9 = (ushort)0;
    v9 = (ushort)lid;
}

kernel void generated(global uint *out) {
    f0();
    out[0u] = 0u;
}
