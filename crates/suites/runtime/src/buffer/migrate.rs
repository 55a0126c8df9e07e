//! Migration keeps the contents of buffers and images, unless it is told that it need not.

use fixtures::Site;
use fixtures::devices::{ANY, Fit};
use fixtures::memory::random_bytes;
use harness::cl::arg::{Handles, Named};
use harness::cl::sys::*;
use harness::cl::{Host, ImageFormat, Mem, NdRange, Rows, enqueue, named};
use harness::rules::prelude::*;
use harness::{Case, Effort, Requirement, Result, Test, Value};

use super::device_sets::DeviceSet::{self, *};
use super::device_sets::{DIVISIBLE, each_domain};
use super::kernels::mix_model;
use super::kinds::WHOLE;

const MIGRATE: Rule = Rule {
    id: "buffer.migrate",
    text: "A migrated object can be used on every device of its context, and keeps its contents \
           unless CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED is set.",
    section: api("clEnqueueMigrateMemObjects"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const FLAGS: [(&str, Named<cl_mem_migration_flags>); 4] = [
    ("device", named!(0)),
    ("host", named!(CL_MIGRATE_MEM_OBJECT_HOST)),
    ("device_undefined", named!(CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED)),
    (
        "host_undefined",
        named!(CL_MIGRATE_MEM_OBJECT_HOST | CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED),
    ),
];

const MIX_AND_COPY: &str = "
kernel void mix_and_copy(global uchar *data, global const uchar *other, uint key, global uchar *out) {
    size_t i = get_global_id(0);
    out[i] = data[i] = data[i] * 3 + (other[i] ^ key);
}";

const COMBINE: &str = "
kernel void combine(read_only image2d_t a, read_only image2d_t b, write_only image2d_t out,
                    sampler_t sampler) {
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    write_imageui(out, at, read_imageui(a, at) ^ ~read_imageui(b, sampler, at));
}";

/// It gets what the names of its variants start with.
type Body = fn(&Test<'_>, &str, &[Site]) -> Result;

pub fn cases() -> Vec<Case> {
    let sets = [One, SubDevices, AffinityDomains, Several];
    let has_images: Fit = |_, peer| Requirement::Images.is_met_by(peer);
    let of_buffers = sets.map(|set| case("buffer", set, ANY, buffers));
    let of_images =
        sets.map(|set| case("image", set, has_images, images).requires([Requirement::Images]));
    of_buffers.into_iter().chain(of_images).collect()
}

#[track_caller]
fn case(object: &str, set: DeviceSet, fit: Fit, body: Body) -> Case {
    let (effort, (name, words)) = (Effort { seconds: 0.3, ..Effort::SMALL }, set.words());
    let run = move |t: &Test<'_>| match set {
        AffinityDomains => each_domain(t, |prefix, sites| body(t, prefix, sites)),
        _ => body(t, "", &set.sites(t, fit)?),
    };
    Case::new(format!("buffer.migrate.{object}.{name}"), MIGRATE, run)
        .about(format!("Migrates {object}s with each flag between {words}, and runs a kernel."))
        .also((set == AffinityDomains).then_some(DIVISIBLE))
        .family(format!("buffer.migrate.{object}"))
        .requires([Requirement::Compiler])
        .khronos(format!("test_buffers:{object}_migrate"))
        .efforts(effort, effort)
}

/// It waits only if the next command is for another queue, that of `user`.
fn migrate(
    [through, user]: [&Site; 2],
    objects: &[&Mem],
    flags: Named<cl_mem_migration_flags>,
) -> Result {
    // The specification does not say when the list may be freed.
    let (queue, list) = (through.queue(), &*Box::leak(Box::new(Handles::of(objects))));
    // SAFETY: the count is that of the list.
    let event =
        unsafe { enqueue!(clEnqueueMigrateMemObjects(queue, list.count(), list, flags), &[]) }?;
    if !std::ptr::eq(through, user) {
        event.wait()?;
    }
    Ok(())
}

/// `body` gets each set of flags, with each site to migrate through and each to run a kernel on.
fn each_pair(
    t: &Test<'_>,
    prefix: &str,
    sites: &[Site],
    body: impl Fn(Named<cl_mem_migration_flags>, &Site, &Site) -> Result,
) -> Result {
    let count = sites.len();
    for (name, flags) in FLAGS {
        for (through, user) in (0..count * count).map(|pair| (pair / count, pair % count)) {
            let name = format!("{prefix}{name}-through{through}-used_by{user}");
            t.variant(name, || body(flags, &sites[through], &sites[user]))?;
        }
    }
    Ok(())
}

fn loses_contents(flags: Named<cl_mem_migration_flags>) -> bool {
    flags.value & CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED != 0
}

fn buffers(t: &Test<'_>, prefix: &str, sites: &[Site]) -> Result {
    let program = t.program_for_all(sites[0].context(), MIX_AND_COPY)?;
    let (kernel, len) = (program.kernel(c"mix_and_copy")?, 4099);
    each_pair(t, prefix, sites, |flags, through, user| {
        for kind in WHOLE {
            let mut data = kind.random(t, user, 0, len)?;
            let other = kind.with(CL_MEM_READ_ONLY).random(t, user, 1, len)?;
            let mut out = kind.with(CL_MEM_WRITE_ONLY).random(t, user, 2, len)?;
            // The second round migrates what only the first round's device has seen, one by one.
            for (key, at_once) in [(0x35, 3), (0xE2, 1)] {
                user.queue().finish()?;
                let objects = [out.object(), other.object(), data.object()];
                objects.chunks(at_once).try_for_each(|it| migrate([through, user], it, flags))?;
                if loses_contents(flags) {
                    user.queue().write(data.object(), 0, data.bytes())?;
                    user.queue().write(other.object(), 0, other.bytes())?;
                }
                let (range, argument) = (NdRange::of(&[len]), Value(u32::from(key)));
                t.launch_on(user.queue(), &kernel, &range, &[&data, &other, &argument, &out])?;
                mix_model(data.bytes_mut(), other.bytes(), key);
            }
            out.bytes_mut().copy_from_slice(data.bytes());
            data.expect(t, &format!("a migrated buffer ({}) after a kernel", kind.name))?;
            out.expect(t, "the migrated output of a kernel")?;
            other.expect(t, "the migrated input of a kernel")?;
        }
        Ok(())
    })
}

fn images(t: &Test<'_>, prefix: &str, sites: &[Site]) -> Result {
    let (context, rows) = (sites[0].context(), Rows { pixel_bytes: 16, size: [23, 7, 1] });
    let kernel = t.program_for_all(context, COMBINE)?.kernel(c"combine")?;
    let sampler = context.sampler(false, named!(CL_ADDRESS_CLAMP), named!(CL_FILTER_NEAREST))?;
    let format = ImageFormat { order: named!(CL_RGBA), data_type: named!(CL_UNSIGNED_INT32) };
    let image = |flags| context.image(flags, named!(CL_MEM_OBJECT_IMAGE2D), format, rows.size);
    let outputs = [named!(CL_MEM_WRITE_ONLY), named!(CL_MEM_WRITE_ONLY | CL_MEM_ALLOC_HOST_PTR)];
    each_pair(t, prefix, sites, |flags, through, user| {
        outputs.into_iter().try_for_each(|output| {
            let a = image(named!(CL_MEM_READ_ONLY))?;
            let b = image(named!(CL_MEM_READ_ONLY | CL_MEM_ALLOC_HOST_PTR))?;
            let out = image(output)?;
            let pixels = [0, 1, 2].map(|stream| random_bytes(t, stream, rows.bytes()));
            let write = |images: &[&Mem]| {
                for (image, pixels) in images.iter().zip(&pixels) {
                    // SAFETY: these are the image's rows.
                    unsafe { user.queue().write_image(image, rows, &Host::of(pixels)) }?;
                }
                user.queue().finish()
            };
            write(&[&a, &b, &out])?;
            migrate([through, user], &[&a, &b, &out], flags)?;
            if loses_contents(flags) {
                write(&[&a, &b])?;
            }
            let range = NdRange::of(&rows.size[..2]);
            t.launch_on(user.queue(), &kernel, &range, &[&a, &b, &out, &sampler])?.wait()?;
            if !loses_contents(flags) {
                migrate([through, through], &[&out], flags)?;
            }
            // SAFETY: these are the image's rows.
            let found = unsafe { through.queue().read_image(&out, rows) }?;
            let expected: Vec<u8> = pixels[0].iter().zip(&pixels[1]).map(|(a, b)| a ^ !b).collect();
            t.expect_equal("what a kernel made of migrated images", &found, &expected)
        })
    })
}
