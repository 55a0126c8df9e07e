//! Migration keeps the contents of buffers and images, unless it is told that it need not.

use fixtures::Site;
use fixtures::devices::ANY;
use fixtures::memory::random_bytes;
use harness::cl::arg::{Handles, Named};
use harness::cl::sys::*;
use harness::cl::{Host, ImageFormat, Mem, NdRange, Rows, enqueue, named};
use harness::rules::prelude::*;
use harness::{Case, Effort, Requirement, Result, Test};

use super::device_sets::DeviceSet::{self, *};
use super::kernels::{MIX, mix};
use super::kinds::{PLAIN, WHOLE};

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

const COMBINE: &str = "
kernel void combine(read_only image2d_t a, read_only image2d_t b, write_only image2d_t out) {
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    write_imageui(out, at, read_imageui(a, at) ^ ~read_imageui(b, at));
}";

pub fn cases() -> Vec<Case> {
    let sets = [One, SubDevices, AffinityDomains, Several];
    let of_buffers = sets.map(|set| case("buffer", set, buffers));
    let of_images = sets.map(|set| case("image", set, images).requires([Requirement::Images]));
    of_buffers.into_iter().chain(of_images).collect()
}

#[track_caller]
fn case(object: &str, set: DeviceSet, body: fn(&Test<'_>, DeviceSet) -> Result) -> Case {
    let (effort, (name, words)) = (Effort { seconds: 0.3, ..Effort::SMALL }, set.words());
    Case::new(format!("buffer.migrate.{object}.{name}"), MIGRATE, move |t| body(t, set))
        .about(format!("Migrates {object}s with each flag between {words}, and runs a kernel."))
        .family(format!("buffer.migrate.{object}"))
        .requires([Requirement::Compiler])
        .khronos(format!("test_buffers:{object}_migrate"))
        .efforts(effort, effort)
}

fn migrate(site: &Site, objects: &[&Mem], flags: Named<cl_mem_migration_flags>) -> Result {
    let (queue, list) = (site.queue(), Handles::of(objects));
    // SAFETY: the count is that of the list.
    let event =
        unsafe { enqueue!(clEnqueueMigrateMemObjects(queue, list.count(), &list, flags), &[]) }?;
    Ok(event.wait()?)
}

/// `body` gets each set of flags, with each site to migrate through and each to run a kernel on.
fn each_pair(
    t: &Test<'_>,
    sites: &[Site],
    body: impl Fn(Named<cl_mem_migration_flags>, &Site, &Site) -> Result,
) -> Result {
    let count = sites.len();
    for (name, flags) in FLAGS {
        for (through, user) in (0..count * count).map(|pair| (pair / count, pair % count)) {
            let name = format!("{name}-through{through}-used_by{user}");
            t.variant(name, || body(flags, &sites[through], &sites[user]))?;
        }
    }
    Ok(())
}

fn loses_contents(flags: Named<cl_mem_migration_flags>) -> bool {
    flags.value & CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED != 0
}

fn buffers(t: &Test<'_>, set: DeviceSet) -> Result {
    let sites = set.sites(t, ANY)?;
    let (kernel, len) = (t.program_for_all(sites[0].context(), MIX)?.kernel(c"mix_in")?, 4099);
    each_pair(t, &sites, |flags, through, user| {
        for kind in WHOLE {
            let (mut data, other) = (kind.random(t, user, 0, len)?, PLAIN.random(t, user, 1, len)?);
            let object = data.object().retain()?;
            // The second round migrates what only the first round's device has seen.
            for key in [0x35, 0xE2] {
                user.queue().finish()?;
                migrate(through, &[other.object(), &object], flags)?;
                if loses_contents(flags) {
                    user.queue().write(&object, 0, data.bytes())?;
                    user.queue().write(other.object(), 0, other.bytes())?;
                }
                mix(t, user, &kernel, (&object, data.bytes_mut()), &other, key)?;
            }
            data.expect(t, &format!("a migrated buffer ({}) after a kernel", kind.name))?;
            other.expect(t, "the migrated input of a kernel")?;
        }
        Ok(())
    })
}

fn images(t: &Test<'_>, set: DeviceSet) -> Result {
    let sites = set.sites(t, |_, peer| Requirement::Images.is_met_by(peer))?;
    let (context, rows) = (sites[0].context(), Rows { pixel_bytes: 16, size: [23, 7, 1] });
    let kernel = t.program_for_all(context, COMBINE)?.kernel(c"combine")?;
    let format = ImageFormat { order: named!(CL_RGBA), data_type: named!(CL_UNSIGNED_INT32) };
    let image = |flags| context.image(flags, named!(CL_MEM_OBJECT_IMAGE2D), format, rows.size);
    each_pair(t, &sites, |flags, through, user| {
        let a = image(named!(CL_MEM_READ_ONLY))?;
        let b = image(named!(CL_MEM_READ_ONLY | CL_MEM_ALLOC_HOST_PTR))?;
        let out = image(named!(CL_MEM_WRITE_ONLY))?;
        let pixels = [0, 1, 2].map(|stream| random_bytes(t, stream, rows.bytes()));
        let write = || {
            for (image, pixels) in [&a, &b, &out].into_iter().zip(&pixels) {
                // SAFETY: these are the image's rows.
                unsafe { user.queue().write_image(image, rows, &Host::of(pixels)) }?;
            }
            user.queue().finish()
        };
        write()?;
        migrate(through, &[&a, &b, &out], flags)?;
        if loses_contents(flags) {
            write()?;
        }
        t.launch_on(user.queue(), &kernel, &NdRange::of(&rows.size[..2]), &[&a, &b, &out])?
            .wait()?;
        if !loses_contents(flags) {
            migrate(through, &[&out], flags)?;
        }
        // SAFETY: these are the image's rows.
        let found = unsafe { through.queue().read_image(&out, rows) }?;
        let expected: Vec<u8> = pixels[0].iter().zip(&pixels[1]).map(|(a, b)| a ^ !b).collect();
        t.expect_equal("what a kernel made of migrated images", &found, &expected)
    })
}
