//! The shape of a shared object, and copies between Direct3D's padded rows and packed bytes.

use std::ffi::c_void;

use cl::sys::*;

/// A channel order and a channel type.
pub type Format = (cl_channel_order, cl_channel_type);

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Layout {
    pub object_type: cl_mem_object_type,
    /// Width, height and depth. A buffer is one row of bytes.
    pub size: [usize; 3],
    /// `None` for a buffer.
    pub format: Option<Format>,
}

/// Memory that Direct3D has mapped.
#[derive(Clone, Copy)]
pub struct Mapping {
    pub start: *mut u8,
    pub row_pitch: usize,
    pub slice_pitch: usize,
}

impl Mapping {
    pub fn new(start: *mut c_void, row_pitch: u32, slice_pitch: u32) -> Self {
        Self {
            start: start.cast(),
            row_pitch: row_pitch as usize,
            slice_pitch: slice_pitch as usize,
        }
    }
}

/// Which way packed bytes go.
pub enum Transfer<'a> {
    FromDirect3d(&'a mut [u8]),
    ToDirect3d(&'a [u8]),
}

impl Transfer<'_> {
    pub fn writes(&self) -> bool {
        matches!(self, Self::ToDirect3d(_))
    }
}

impl Layout {
    fn row_bytes(&self) -> usize {
        self.size[0] * self.format.map_or(1, pixel_bytes)
    }

    pub fn bytes(&self) -> usize {
        self.row_bytes() * self.size[1] * self.size[2]
    }

    /// The mapping must cover this layout.
    pub unsafe fn copy(&self, mapping: Mapping, transfer: Transfer) {
        let (length, height) = (self.row_bytes(), self.size[1]);
        let row = |index: usize| {
            let offset = index / height * mapping.slice_pitch + index % height * mapping.row_pitch;
            mapping.start.wrapping_add(offset)
        };
        match transfer {
            Transfer::FromDirect3d(packed) => {
                for (index, bytes) in packed[..self.bytes()].chunks_mut(length).enumerate() {
                    // SAFETY: the row lies within the mapping.
                    unsafe { row(index).copy_to_nonoverlapping(bytes.as_mut_ptr(), length) };
                }
            }
            Transfer::ToDirect3d(packed) => {
                for (index, bytes) in packed[..self.bytes()].chunks(length).enumerate() {
                    // SAFETY: the row lies within the mapping.
                    unsafe { row(index).copy_from_nonoverlapping(bytes.as_ptr(), length) };
                }
            }
        }
    }
}

fn pixel_bytes((order, channel_type): Format) -> usize {
    let channels = match order {
        CL_R | CL_A => 1,
        CL_RG => 2,
        _ => 4,
    };
    let channel_bytes = match channel_type {
        CL_UNORM_INT8 | CL_SNORM_INT8 | CL_UNSIGNED_INT8 | CL_SIGNED_INT8 => 1,
        CL_FLOAT | CL_UNSIGNED_INT32 | CL_SIGNED_INT32 => 4,
        _ => 2,
    };
    channels * channel_bytes
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn copies_skip_the_padding_of_rows_and_slices() {
        let format = Some((CL_RG, CL_UNORM_INT8));
        let layout = Layout { object_type: CL_MEM_OBJECT_IMAGE3D, size: [1, 2, 2], format };
        let (mut mapped, mut back) = ([0u8; 14], [0u8; 8]);
        let mapping = Mapping { start: mapped.as_mut_ptr(), row_pitch: 3, slice_pitch: 7 };
        // SAFETY: two slices of seven bytes are there.
        unsafe {
            layout.copy(mapping, Transfer::ToDirect3d(&[1, 2, 3, 4, 5, 6, 7, 8]));
            layout.copy(mapping, Transfer::FromDirect3d(&mut back));
        }
        assert_eq!(mapped, [1, 2, 0, 3, 4, 0, 0, 5, 6, 0, 7, 8, 0, 0]);
        assert_eq!(back, [1, 2, 3, 4, 5, 6, 7, 8]);
    }
}
