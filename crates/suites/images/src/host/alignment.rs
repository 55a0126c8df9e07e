//! What a device asks of a buffer under an image, by `cl_ext_image_requirements_info` or without it.

use std::ffi::c_void;

use harness::cl::arg::{Arg, Named, Null, Spelled};
use harness::cl::sys::*;
use harness::cl::{self, Function, Info, call_found, named};
use harness::{Result, Test};

use super::layout::{Layout, has_slices, unit};
use super::sweep::Shape;
use crate::creation::{flags, spelled};
use crate::descriptor::{Descriptor, DescriptorArg, FormatArg};
use crate::features::{ANY_FROM_BUFFER, FROM_BUFFER_2D, REQUIREMENTS_INFO};

pub const BASE: Named<cl_uint> = named!(CL_IMAGE_REQUIREMENTS_BASE_ADDRESS_ALIGNMENT_EXT);
pub const ROW: Named<cl_uint> = named!(CL_IMAGE_REQUIREMENTS_ROW_PITCH_ALIGNMENT_EXT);
pub const SLICE: Named<cl_uint> = named!(CL_IMAGE_REQUIREMENTS_SLICE_PITCH_ALIGNMENT_EXT);
pub const SIZE: Named<cl_uint> = named!(CL_IMAGE_REQUIREMENTS_SIZE_EXT);

/// `clGetImageRequirementsInfoEXT`.
pub struct Asker(Function<clGetImageRequirementsInfoEXT_fn>);

/// The arguments that say which images are asked about.
pub struct Question<'a> {
    pub asker: &'a Asker,
    pub context: Spelled<cl_context>,
    pub flags: cl_mem_flags,
    pub format: Option<FormatArg>,
    pub descriptor: Option<DescriptorArg>,
}

impl Info for Question<'_> {
    unsafe fn raw_info(
        &self,
        query: Named<cl_uint>,
        size: impl Arg<usize>,
        value: impl Arg<*mut c_void>,
        size_ret: impl Arg<*mut usize>,
    ) -> cl::Result<()> {
        let format = self.format.as_ref().map_or(spelled(Null), spelled);
        let descriptor = self.descriptor.as_ref().map_or(spelled(Null), spelled);
        // SAFETY: both structures outlive the call; the rest is passed on to the caller.
        unsafe {
            call_found!(
                self.asker.0,
                self.context.clone(),
                Null,
                flags(self.flags),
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

impl Asker {
    pub fn new(t: &Test<'_>) -> Result<Asker> {
        // SAFETY: this is its signature.
        Ok(Asker(unsafe { t.device.platform()?.function("clGetImageRequirementsInfoEXT") }?))
    }

    pub fn if_there(t: &Test<'_>) -> Result<Option<Asker>> {
        t.has(REQUIREMENTS_INFO)?.then(|| Asker::new(t)).transpose()
    }

    pub fn about(&self, t: &Test<'_>, shape: Shape) -> Question<'_> {
        let descriptor = Some(Descriptor::new(shape.kind, shape.size).arg());
        Question {
            asker: self,
            context: spelled(t.context),
            flags: shape.flags.value,
            format: Some(shape.format.into()),
            descriptor,
        }
    }

    pub fn size(&self, t: &Test<'_>, shape: Shape, descriptor: Descriptor<'_>) -> Result<usize> {
        Ok(Question { descriptor: Some(descriptor.arg()), ..self.about(t, shape) }.get(SIZE)?)
    }
}

/// In bytes.
pub struct Alignments {
    pub base: usize,
    pub row: usize,
    pub slice: usize,
}

impl Alignments {
    pub fn of(t: &Test<'_>, asker: Option<&Asker>, shape: Shape) -> Result<Alignments> {
        if let Some(question) = asker.map(|asker| asker.about(t, shape)) {
            let slice = if t.has(ANY_FROM_BUFFER)? { question.get(SLICE)? } else { 1 };
            let [base, row, slice] =
                [question.get(BASE)?, question.get(ROW)?, slice].map(|bytes: usize| bytes.max(1));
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

    /// The least pitches that keep to them, after `padding` as in [`Layout::padded`].
    pub fn layout(&self, Shape { kind, format, size, .. }: Shape, padding: usize) -> Layout {
        if kind.axes() == 1 {
            return Layout::tight(kind, format, size);
        }
        let aligned = |least: usize, step: usize, alignment: usize| {
            let mut candidates = (least.next_multiple_of(step)..).step_by(step);
            candidates.find(|bytes| bytes.is_multiple_of(alignment)).expect("their product is one")
        };
        let padded = Layout::padded(kind, format, size, padding);
        let row_pitch = aligned(padded.row_pitch, unit(format), self.row);
        let rows = padded.slice_pitch / padded.row_pitch;
        let slice_pitch =
            aligned(rows * row_pitch, row_pitch, if has_slices(kind) { self.slice } else { 1 });
        Layout { row_pitch, slice_pitch, ..padded }
    }
}
