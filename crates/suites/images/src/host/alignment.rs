//! What a device asks of a buffer under an image, by `cl_ext_image_requirements_info` or without it.

use std::ffi::c_void;

use fixtures::arguments::{handle, memory_flags};
use fixtures::features::FROM_BUFFER_2D;
use harness::cl::arg::{Arg, Named, Null, Pointer};
use harness::cl::sys::*;
use harness::cl::{self, DescriptorArg, FormatArg, Function, Info, call_found, named};
use harness::{Result, Test};

use super::sweep::Shape;
use crate::descriptor::{Descriptor, format_arg, or_null};
use crate::features::{ANY_FROM_BUFFER, REQUIREMENTS_INFO};
use crate::layout::{HostLayout, has_slices, unit};

pub const BASE: Named<cl_uint> = named!(CL_IMAGE_REQUIREMENTS_BASE_ADDRESS_ALIGNMENT_EXT);
pub const ROW: Named<cl_uint> = named!(CL_IMAGE_REQUIREMENTS_ROW_PITCH_ALIGNMENT_EXT);
pub const SLICE: Named<cl_uint> = named!(CL_IMAGE_REQUIREMENTS_SLICE_PITCH_ALIGNMENT_EXT);
pub const SIZE: Named<cl_uint> = named!(CL_IMAGE_REQUIREMENTS_SIZE_EXT);

/// `clGetImageRequirementsInfoEXT`.
pub struct GetRequirements(Function<clGetImageRequirementsInfoEXT_fn>);

/// The arguments that say which images are asked about.
pub struct Requirements<'a> {
    pub function: &'a GetRequirements,
    pub context: Pointer,
    pub flags: cl_mem_flags,
    pub format: Option<FormatArg>,
    pub descriptor: Option<DescriptorArg>,
}

impl Info for Requirements<'_> {
    unsafe fn raw_info(
        &self,
        query: Named<cl_uint>,
        size: impl Arg<usize>,
        value: impl Arg<*mut c_void>,
        size_ret: impl Arg<*mut usize>,
    ) -> cl::Result<()> {
        let (format, descriptor) =
            (or_null(self.format.as_ref()), or_null(self.descriptor.as_ref()));
        // SAFETY: both structures outlive the call; the rest is passed on to the caller.
        unsafe {
            call_found!(
                self.function.0,
                self.context.clone(),
                Null,
                memory_flags(self.flags),
                format,
                descriptor,
                query,
                size,
                value,
                size_ret
            )
        }
    }
}

impl GetRequirements {
    pub fn new(t: &Test<'_>) -> Result<GetRequirements> {
        // SAFETY: this is its signature.
        Ok(GetRequirements(unsafe {
            t.device.platform()?.function("clGetImageRequirementsInfoEXT")
        }?))
    }

    pub fn if_there(t: &Test<'_>) -> Result<Option<GetRequirements>> {
        t.has(REQUIREMENTS_INFO)?.then(|| GetRequirements::new(t)).transpose()
    }

    pub fn about(&self, t: &Test<'_>, shape: Shape) -> Requirements<'_> {
        let descriptor = Some(Descriptor::new(shape.kind, shape.size).arg());
        Requirements {
            function: self,
            context: handle(t.context),
            flags: shape.flags.value,
            format: Some(format_arg(shape.format)),
            descriptor,
        }
    }

    pub fn size(&self, t: &Test<'_>, shape: Shape, descriptor: Descriptor<'_>) -> Result<usize> {
        Ok(Requirements { descriptor: Some(descriptor.arg()), ..self.about(t, shape) }.get(SIZE)?)
    }
}

/// In bytes.
pub struct Alignments {
    pub base: usize,
    pub row: usize,
    pub slice: usize,
}

impl Alignments {
    pub fn of(
        t: &Test<'_>,
        function: Option<&GetRequirements>,
        shape: Shape,
    ) -> Result<Alignments> {
        if let Some(requirements) = function.map(|function| function.about(t, shape)) {
            let slice = if t.has(ANY_FROM_BUFFER)? { requirements.get(SLICE)? } else { 1 };
            let [base, row, slice] = [requirements.get(BASE)?, requirements.get(ROW)?, slice]
                .map(|bytes: usize| bytes.max(1));
            return Ok(Alignments { base, row, slice });
        }
        let bytes = |query: Named<cl_device_info>| -> Result<usize> {
            let texels =
                if t.has(FROM_BUFFER_2D)? { t.device.get::<cl_uint>(query)?.max(1) } else { 1 };
            Ok(texels as usize * unit(shape.format))
        };
        let base = bytes(named!(CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT))?;
        Ok(Alignments { base, row: bytes(named!(CL_DEVICE_IMAGE_PITCH_ALIGNMENT))?, slice: 1 })
    }

    /// The least pitches that keep to them, after `padding` as in [`HostLayout::padded`].
    pub fn layout(&self, Shape { kind, format, size, .. }: Shape, padding: usize) -> HostLayout {
        if kind.axes() == 1 {
            return HostLayout::tight(kind, format, size);
        }
        let aligned = |least: usize, step: usize, alignment: usize| {
            let mut candidates = (least.next_multiple_of(step)..).step_by(step);
            candidates.find(|bytes| bytes.is_multiple_of(alignment)).expect("their product is one")
        };
        let padded = HostLayout::padded(kind, format, size, padding);
        let row_pitch = aligned(padded.row_pitch, unit(format), self.row);
        let rows = padded.slice_pitch / padded.row_pitch;
        let slice_pitch =
            aligned(rows * row_pitch, row_pitch, if has_slices(kind) { self.slice } else { 1 });
        HostLayout { row_pitch, slice_pitch, ..padded }
    }
}
