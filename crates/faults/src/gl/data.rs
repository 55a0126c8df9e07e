//! Wrong data, on its way from GL or back to it.

use std::collections::{BTreeMap, BTreeSet};
use std::ptr::{null, null_mut};
use std::sync::Mutex;

use cl::Table;
use cl::sys::*;

use super::contents::{Object, below, swap_red_and_blue};
use super::hooks::{Call, on_acquire, on_egl_acquire, on_egl_release, on_release};
use crate::intercept::intercept;
use crate::trial::gl;
use crate::{Fault, source};

const GL_TEXTURE_RECTANGLE: cl_GLenum = 0x84F5;
const GL_TEXTURE_CUBE_MAP_POSITIVE_X: cl_GLenum = 0x8515;
const GL_TEXTURE_CUBE_MAP_POSITIVE_Z: cl_GLenum = 0x8519;
const GL_TEXTURE_CUBE_MAP_NEGATIVE_Z: cl_GLenum = 0x851A;

/// Which objects a fault touches.
type Choose = fn(&Object) -> bool;

/// Changes the new bytes of an object, given those that the receiving side had before.
type Spoil = fn(&Object, &[u8], &mut [u8]);

fn chosen(table: &Table, call: &Call, choose: Choose) -> Vec<Object> {
    call.objects().iter().filter_map(|&it| Object::of(table, it)).filter(choose).collect()
}

fn spoil_one(table: &Table, call: &Call, object: &Object, old: Option<Vec<u8>>, spoil: Spoil) {
    if let (Some(old), Some(mut new)) = (old, object.read(table, call.queue)) {
        spoil(object, &old, &mut new);
        object.write(table, call.queue, new);
    }
}

fn spoiled_acquire(table: Table, choose: Choose, spoil: Spoil) -> impl Fn(Call) -> cl_int {
    move |call| {
        let objects = chosen(&table, &call, choose);
        let old: Vec<_> = objects.iter().map(|it| it.read(&table, call.queue)).collect();
        let status = call.make();
        for (object, old) in objects.iter().zip(old).filter(|_| status == CL_SUCCESS) {
            spoil_one(&table, &call, object, old, spoil);
        }
        status
    }
}

/// The hooks for the acquire, which notes what GL has, and for the release.
fn spoiled_release(
    table: Table,
    choose: Choose,
    spoil: Spoil,
) -> (impl Fn(Call) -> cl_int, impl Fn(Call) -> cl_int) {
    static IN_GL: Mutex<BTreeMap<usize, Option<Vec<u8>>>> = Mutex::new(BTreeMap::new());
    let acquire = move |call: Call| {
        let status = call.make();
        for object in chosen(&table, &call, choose).iter().filter(|_| status == CL_SUCCESS) {
            let bytes = object.read(&table, call.queue);
            IN_GL.lock().expect("no holder panics").insert(object.handle.addr(), bytes);
        }
        status
    };
    let release = move |call: Call| {
        for object in chosen(&table, &call, choose) {
            // SAFETY: the application's list, which the driver judges.
            unsafe { below!(table.clWaitForEvents(call.wait_list.0, call.wait_list.1)) };
            let old = IN_GL.lock().expect("no holder panics").remove(&object.handle.addr());
            spoil_one(&table, &call, &object, old.flatten(), spoil);
        }
        call.make()
    };
    (acquire, release)
}

fn from_gl(table: &mut Table, choose: Choose, spoil: Spoil) {
    on_acquire(table, spoiled_acquire(*table, choose, spoil));
}

fn to_gl(table: &mut Table, choose: Choose, spoil: Spoil) {
    let (acquire, release) = spoiled_release(*table, choose, spoil);
    on_acquire(table, acquire);
    on_release(table, release);
}

fn keep_last(size: usize, old: &[u8], new: &mut [u8]) {
    let start = new.len() - size;
    new[start..].copy_from_slice(&old[start..]);
}

fn keep_all(_: &Object, old: &[u8], new: &mut [u8]) {
    new.copy_from_slice(old);
}

/// As if the rows had been packed at GL's default alignment of four bytes.
fn skew_rows(object: &Object, _: &[u8], new: &mut [u8]) {
    let pitch = object.row_size().next_multiple_of(4);
    let padded = new
        .chunks(object.row_size())
        .flat_map(|row| (0..pitch).map(|at| row.get(at).copied().unwrap_or(0)));
    let padded: Vec<u8> = padded.take(new.len()).collect();
    new.copy_from_slice(&padded);
}

/// Whether this object has been asked about before. [`forget_when_made`] makes a new one count as new.
fn is_seen(object: &Object) -> bool {
    !SEEN.lock().expect("no holder panics").insert(object.handle.addr())
}
static SEEN: Mutex<BTreeSet<usize>> = Mutex::new(BTreeSet::new());

fn forget_when_made(table: &mut Table) {
    fn forget(handle: cl_mem) -> cl_mem {
        SEEN.lock().expect("no holder panics").remove(&handle.addr());
        handle
    }
    intercept!(table.clCreateFromGLBuffer, |next, context, flags, name, status| {
        forget(next(context, flags, name, status))
    });
    intercept!(table.clCreateFromGLTexture, |next, context, flags, target, level, name, status| {
        forget(next(context, flags, target, level, name, status))
    });
}

/// An acquire brings the corner of another target or level of the same texture.
fn misread(table: &mut Table, instead: fn(&Object) -> Option<(cl_GLenum, cl_GLint)>) {
    let driver = *table;
    on_acquire(table, move |call| {
        let status = call.make();
        for object in chosen(&driver, &call, |it| it.target != 0) {
            let Some((target, level)) = instead(&object).filter(|_| status == CL_SUCCESS) else {
                continue;
            };
            let (queue, origin, region) = (call.queue, [0; 3].as_ptr(), object.region.as_ptr());
            // SAFETY: the driver judges the other image, which is no smaller.
            unsafe {
                let other = below!(driver.clCreateFromGLTexture(
                    object.context,
                    CL_MEM_READ_ONLY,
                    target,
                    level,
                    object.name,
                    null_mut()
                ));
                below!(driver.clEnqueueAcquireGLObjects(queue, 1, &other, 0, null(), null_mut()));
                below!(driver.clEnqueueCopyImage(
                    queue,
                    other,
                    object.handle,
                    origin,
                    origin,
                    region,
                    0,
                    null(),
                    null_mut()
                ));
                below!(driver.clEnqueueReleaseGLObjects(queue, 1, &other, 0, null(), null_mut()));
                below!(driver.clReleaseMemObject(other));
            }
        }
        status
    });
}

/// A sample's number, unlike a coordinate, is a scalar.
const SAMPLE_3_IS_2: &str =
    "__attribute__((overloadable)) static int wrong_sample(int it) { return min(it, 2); }
__attribute__((overloadable)) static int2 wrong_sample(int2 it) { return it; }
__attribute__((overloadable)) static int4 wrong_sample(int4 it) { return it; }
__attribute__((overloadable)) static float2 wrong_sample(float2 it) { return it; }
__attribute__((overloadable)) static float4 wrong_sample(float4 it) { return it; }";

#[rustfmt::skip]
pub const FAULTS: &[Fault] = &[
    Fault::bug("gl_buffer_tail_is_not_acquired", |table, _| {
        from_gl(table, Object::is_buffer, |_, old, new| keep_last(new.len() % 4, old, new))
    }).tried(&[gl("gl.buffer").short()]),
    Fault::bug("gl_buffer_tail_is_not_released", |table, _| {
        to_gl(table, Object::is_buffer, |_, old, new| keep_last(new.len() % 16, old, new))
    }).tried(&[gl("gles.buffer")]),
    Fault::bug("gl_second_acquire_is_stale", |table, _| {
        forget_when_made(table);
        from_gl(table, |it| it.gl_type != CL_GL_OBJECT_RENDERBUFFER && is_seen(it), keep_all)
    }).tried(&[gl("gl.buffer gl.access")]),
    Fault::bug("gl_write_only_is_not_acquired", |table, _| {
        from_gl(table, |it| it.flags & CL_MEM_WRITE_ONLY != 0, keep_all)
    }).tried(&[gl("gl.access gles.access")]),
    // The flag binds kernels only, and a command may still write.
    Fault::bug("gl_read_only_is_not_released", |table, _| {
        to_gl(table, |it| it.flags & CL_MEM_READ_ONLY != 0, keep_all)
    }).tried(&[gl("gl.access gles.access")]),
    Fault::bug("gl_rows_are_padded_to_four_bytes", |table, _| {
        from_gl(table, |it| it.target != 0 && it.row_size() % 4 != 0, skew_rows)
    }).tried(&[gl("gl.texture.2d.r8* gles.texture.3d.rg8*")]),
    Fault::bug("gl_last_row_of_rectangle_is_not_released", |table, _| {
        to_gl(table, |it| it.target == GL_TEXTURE_RECTANGLE, |it, old, new| keep_last(it.row_size(), old, new))
    }).tried(&[gl("gl.texture.rectangle.rgba8*")]),
    Fault::bug("gl_last_slice_is_not_released", |table, _| {
        to_gl(table, |it| it.gl_type == CL_GL_OBJECT_TEXTURE3D, |it, old, new| keep_last(it.slice_size(), old, new))
    }).tried(&[gl("gles.texture.3d.rgba8*")]),
    Fault::bug("gl_1d_layers_are_all_the_first", |table, _| {
        from_gl(table, |it| it.gl_type == CL_GL_OBJECT_TEXTURE1D_ARRAY, |it, _, new| {
            new.copy_from_slice(&new[..it.row_size()].repeat(it.region[1]))
        })
    }).tried(&[gl("gl.texture.1d_array.rgba8*")]),
    Fault::bug("gl_signed_8_bit_minimum_is_clamped", |table, _| {
        from_gl(table, |it| it.format.1 == CL_SIGNED_INT8, |_, _, new| {
            new.iter_mut().filter(|byte| **byte == 0x80).for_each(|byte| *byte = 0x81)
        })
    }).tried(&[gl("gl.texture.*.rg8i")]),
    Fault::bug("gl_renderbuffer_swaps_red_and_blue", |table, _| {
        let choose: Choose = |it| it.gl_type == CL_GL_OBJECT_RENDERBUFFER && it.format == (CL_RGBA, CL_UNORM_INT8);
        to_gl(table, choose, |_, _, new| swap_red_and_blue(new))
    }).tried(&[gl("gl.renderbuffer gles.renderbuffer")]),
    Fault::bug("gl_level_offset_is_ignored", |table, _| {
        misread(table, |it| (it.level > 0).then_some((it.target, 0)))
    }).tried(&[gl("gl.level gles.level")]),
    Fault::bug("gl_last_cube_face_is_the_one_before", |table, _| {
        misread(table, |it| (it.target == GL_TEXTURE_CUBE_MAP_NEGATIVE_Z).then_some((GL_TEXTURE_CUBE_MAP_POSITIVE_Z, it.level)))
    }).tried(&[gl("gl.texture.cube.rgba8*")]),
    Fault::bug("gl_small_cube_levels_have_one_face", |table, _| {
        misread(table, |it| {
            let is_face = (GL_TEXTURE_CUBE_MAP_POSITIVE_X..=GL_TEXTURE_CUBE_MAP_NEGATIVE_Z).contains(&it.target);
            (is_face && it.level > 0).then_some((GL_TEXTURE_CUBE_MAP_POSITIVE_X, it.level))
        })
    }).tried(&[gl("gl.level gles.level")]),
    Fault::bug("gl_float_depth_passes_through_24_bits", |table, _| {
        from_gl(table, |it| it.format == (CL_DEPTH, CL_FLOAT), |_, _, new| {
            const MAX: f64 = 0xFF_FFFF as f64;
            for depth in new.as_chunks_mut::<4>().0 {
                *depth = (((f64::from(f32::from_ne_bytes(*depth)) * MAX).floor() / MAX) as f32).to_ne_bytes();
            }
        })
    }).tried(&[gl("gl.depth gles.depth")]),
    Fault::bug("gl_depth_is_not_released", |table, _| to_gl(table, |it| it.format.0 == CL_DEPTH, keep_all))
        .tried(&[gl("gl.depth gles.depth")]),
    Fault::bug("gl_last_sample_is_the_one_before", |_, _| {
        source::prepend("read_imagef", SAMPLE_3_IS_2);
        source::replace_form("read_imagef", "image, second, third", "read_imagef(image, second, wrong_sample(third))");
    }).tried(&[gl("gl.msaa gles.msaa")]),
    Fault::bug("egl_image_is_upside_down", |table, _| {
        on_egl_acquire(table, spoiled_acquire(*table, |_| true, |it, _, new| {
            new.copy_from_slice(&new.rchunks(it.row_size()).collect::<Vec<&[u8]>>().concat())
        }))
    }).tried(&[gl("gl.egl_image gles.egl_image")]),
    Fault::bug("egl_last_texel_is_not_released", |table, _| {
        let (acquire, release) = spoiled_release(*table, |_| true, |it, old, new| keep_last(it.element_size, old, new));
        on_egl_acquire(table, acquire);
        on_egl_release(table, release);
    }).tried(&[gl("gl.egl_image gles.egl_image")]),
];
