//! `cl_ext_immutable_memory_objects`: no command may change such an image or buffer.

use fixtures::command::Kind::*;
use fixtures::errors::{Variants, row};
use fixtures::features::IMMUTABLE;
use fixtures::memory::{Memory, Storage};
use harness::cl::named;
use harness::cl::sys::*;
use harness::rules::Khronos;
use harness::{Case, Result};
use pixels::Format;

use super::OPERATION;
use super::command::{FUNCTIONS, Function, ImageCall, Row, Side};
use crate::formats::{READ_ONLY, all_listed, narrowed};
use crate::kind::Kind::{self, *};

const SOURCES: [cl_mem_flags; 3] =
    [CL_MEM_USE_HOST_PTR, CL_MEM_COPY_HOST_PTR, CL_MEM_COPY_HOST_PTR | CL_MEM_ALLOC_HOST_PTR];

pub fn cases() -> Vec<Case> {
    let changing = FUNCTIONS.into_iter().filter(|f| f.command != ReadImage);
    changing.flat_map(|f| f.cases("image.immutable_error", [row_of(f)])).collect()
}

#[rustfmt::skip]
fn row_of(f: Function) -> Row {
    let f = if f.command == CopyImage { Function { sides: &[Side::Dst], ..f } } else { f };
    let of_image = Row {
        name: "immutable", when: "it would change an image of CL_MEM_IMMUTABLE_EXT",
        codes: OPERATION, requires: &[IMMUTABLE],
        change: f.on(&Kind::WITHOUT_BUFFER, move |v, kind| image(v, f, kind)), ..row()
    };
    match f.command {
        MapImage => Row { claims: &["test_api:negative_enqueue_map_image", "test_basic:enqueue_map_image"],
                          khronos: Khronos::Also, ..of_image },
        CopyImageToBuffer => Row {
            when: "it would change a buffer of CL_MEM_IMMUTABLE_EXT", khronos: Khronos::Also,
            claims: &["test_basic:negative_imagearraycopy", "test_basic:negative_imagearraycopy3d"],
            change: f.on(&[Image2d, Image3d], buffer), ..of_image
        },
        _ => of_image,
    }
}

fn label(format: Format, source: cl_mem_flags) -> String {
    format!("{}-{}-{source:#x}", format.order.name(), format.data_type.name())
}

fn image(v: &Variants<'_, ImageCall>, f: Function, kind: Kind) -> Result {
    let (t, is_copy) = (v.t, f.command == CopyImage);
    let accesses: &[cl_map_flags] = match f.command {
        MapImage => &[CL_MAP_WRITE, CL_MAP_READ | CL_MAP_WRITE, CL_MAP_WRITE_INVALIDATE_REGION],
        _ => &[CL_MAP_WRITE],
    };
    let copyable = all_listed(t, READ_ONLY, kind)?;
    let formats = narrowed(t, all_listed(t, named!(CL_MEM_IMMUTABLE_EXT), kind)?, |of| *of)?;
    for format in formats.into_iter().filter(|format| !is_copy || copyable.contains(format)) {
        for (source, access) in
            SOURCES.iter().flat_map(|of| accesses.iter().map(move |to| (of, to)))
        {
            v.refuses(format_args!("{}-{access}", label(format, *source)), |call| {
                if is_copy {
                    call.pass_image(t, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, format)?;
                    call.other().memory = call.image().memory.clone();
                }
                call.command.flags = *access;
                call.pass_image(t, CL_MEM_IMMUTABLE_EXT | source, format)
            })?;
        }
    }
    Ok(())
}

fn buffer(v: &Variants<'_, ImageCall>, kind: Kind) -> Result {
    let (t, formats) = (v.t, narrowed(v.t, all_listed(v.t, READ_ONLY, kind)?, |of| *of)?);
    for (format, source) in formats.into_iter().flat_map(|format| SOURCES.map(|of| (format, of))) {
        v.refuses(label(format, source), |call| {
            let storage = Storage::Buffer(CL_MEM_IMMUTABLE_EXT | source);
            call.linear = Memory::new(t, call.site(), storage, call.linear.bytes())?;
            call.other().memory = call.linear.pointer();
            call.pass(t, call.descriptor().create(t.context, READ_ONLY, format))
        })?;
    }
    Ok(())
}
