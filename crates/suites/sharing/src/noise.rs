//! Seeded contents for resources.

use harness::cl::Host;
use harness::cl::arg::Named;
use harness::cl::sys::*;

/// Which bits of each 32-bit word vary, and which are always on.
#[derive(Clone, Copy, Debug)]
pub struct Bits {
    pub keep: u32,
    pub set: u32,
}

impl Bits {
    pub const ANY: Bits = Bits { keep: u32::MAX, set: 0 };

    /// Values that a kernel must read and write back unchanged: no NaN, no subnormal, and not the
    /// second way to write -1 in a signed normalised format.
    pub fn kept_by_kernels(data_type: Named<cl_channel_type>) -> Bits {
        match data_type.value {
            CL_FLOAT => Bits { keep: !0x4000_0000, set: 0x2000_0000 },
            CL_HALF_FLOAT => Bits { keep: !0x4000_4000, set: 0x2000_2000 },
            CL_SNORM_INT16 => Bits { set: 0x0001_0001, ..Bits::ANY },
            CL_SNORM_INT8 => Bits { set: 0x0101_0101, ..Bits::ANY },
            _ => Bits::ANY,
        }
    }
}

pub fn noise(bytes: usize, seed: u64, Bits { keep, set }: Bits) -> Host<u8> {
    let mut host = Host::new(bytes);
    host.write_masked_noise(seed, keep, set);
    host
}

#[cfg(test)]
mod tests {
    use harness::cl::named;

    use super::*;

    #[test]
    fn values_for_kernels_are_ones_that_may_not_change() {
        let of = |data_type| noise(4096, 1, Bits::kept_by_kernels(data_type));
        let (floats, halves) = (of(named!(CL_FLOAT)), of(named!(CL_HALF_FLOAT)));
        assert!(bytemuck::cast_slice::<u8, f32>(floats.values()).iter().all(|x| x.is_normal()));
        let is_normal = |bits: &u16| (1..31).contains(&(bits >> 10 & 31));
        assert!(bytemuck::cast_slice(halves.values()).iter().all(is_normal));
        assert!(!of(named!(CL_SNORM_INT8)).values().contains(&0x80));
        assert!(of(named!(CL_UNORM_INT8)).values().contains(&0x80));
    }
}
