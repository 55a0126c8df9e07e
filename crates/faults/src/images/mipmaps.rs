//! Gives a driver the host's side of `cl_khr_mipmap_image`, with a plain image for each level.
//! Kernels see only the first level.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard};

use cl::Table;
use cl::sys::*;

use super::hooks::change_commands;
use crate::Fault;
use crate::advertise::advertise;
use crate::intercept::intercept;
use crate::trial::{Intel, on};

struct Levels {
    /// Which entry of an origin is the level.
    entry: usize,
    images: Vec<usize>,
    /// The level that a command last went to, which an unmapping is taken to be for.
    latest: usize,
}

/// By the address of the first level.
fn mipmapped() -> MutexGuard<'static, BTreeMap<usize, Levels>> {
    static MIPMAPPED: Mutex<BTreeMap<usize, Levels>> = Mutex::new(BTreeMap::new());
    MIPMAPPED.lock().expect("no holder panics")
}

fn keep_levels(table: &mut Table) {
    intercept!(table.clCreateImage, |next, context, flags, format, descriptor, host, status| {
        let Some(whole) = descriptor.as_ref().filter(|whole| whole.num_mip_levels > 1) else {
            return next(context, flags, format, descriptor, host, status);
        };
        let make = |level: cl_uint| {
            let [image_width, image_height, image_depth] =
                [whole.image_width, whole.image_height, whole.image_depth]
                    .map(|side| (side >> level).max(side.min(1)));
            let one = cl_image_desc {
                image_width,
                image_height,
                image_depth,
                num_mip_levels: 0,
                ..*whole
            };
            next(context, flags, format, &one, host, status) as usize
        };
        let images: Vec<usize> = (0..whole.num_mip_levels).map(make).collect();
        let entry = match whole.image_type {
            CL_MEM_OBJECT_IMAGE1D => 1,
            CL_MEM_OBJECT_IMAGE1D_ARRAY | CL_MEM_OBJECT_IMAGE2D => 2,
            _ => 3,
        };
        let first = images[0];
        mipmapped().insert(first, Levels { entry, images, latest: first });
        first as cl_mem
    });
    // The images are never freed, so that no later one gets the address of a first level.
    intercept!(table.clReleaseMemObject, |next, memory| {
        if mipmapped().contains_key(&(memory as usize)) { CL_SUCCESS } else { next(memory) }
    });
    intercept!(table.clGetImageInfo, |next, image, query, size, value, size_ret| {
        let status = next(image, query, size, value, size_ret);
        if let (CL_IMAGE_NUM_MIP_LEVELS, Some(levels), Some(count)) =
            (query, mipmapped().get(&(image as usize)), value.cast::<cl_uint>().as_mut())
        {
            *count = levels.images.len() as cl_uint;
        }
        status
    });
    intercept!(table.clEnqueueUnmapMemObject, |next, queue, memory, mapped, count, list, event| {
        let level =
            mipmapped().get(&(memory as usize)).map_or(memory, |levels| levels.latest as cl_mem);
        next(queue, level, mapped, count, list, event)
    });
}

/// `pick` gets the function, and the level that was asked for.
fn emulate(table: &mut Table, pick: fn(&str, usize) -> usize) {
    advertise(table, "cl_khr_mipmap_image");
    keep_levels(table);
    let entries = |image: cl_mem| {
        mipmapped().get(&(image as usize)).map_or(3, |levels| 3.max(levels.entry + 1))
    };
    change_commands(table, entries, move |command| {
        for (image, origin) in &mut command.images {
            if let Some(levels) = mipmapped().get_mut(&(*image as usize)) {
                let level = pick(command.function, std::mem::take(&mut origin[levels.entry]));
                levels.latest = *levels.images.get(level).ok_or(CL_INVALID_MIP_LEVEL)?;
                *image = levels.latest as cl_mem;
            }
        }
        Ok(())
    });
}

const MIPMAPS: &str = "image.mipmap.*.unsigned_int8 image.*_error.mip_level image.copy_within.2d";

pub const FAULTS: &[Fault] = &[
    Fault::oddity("has_mipmaps", |table, _| emulate(table, |_, level| level))
        .tried(&[on(Intel, MIPMAPS)]),
    Fault::bug("fill_ignores_mip_level", |table, _| {
        emulate(table, |function, level| if function == "clEnqueueFillImage" { 0 } else { level });
    })
    .tried(&[on(Intel, MIPMAPS).against("has_mipmaps")]),
];
