/*!
[config]
name: Found by clproof hunt from seed 2010
build_options: -cl-std=CL1.2 -w

[test]
kernel_name: generated
dimensions: 1
global_size: 1 0 0
local_size: 1 0 0
!*/

typedef struct { char4 m0[4]; short m1; } Record;

kernel void generated(void) {
    Record s15 = {{(char4)(1)}};
    Record *p18 = &s15;
    Record *p20 = p18;
    *p18 = *p20;
}
