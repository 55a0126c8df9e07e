//! Migration keeps the contents of buffers and images, unless it is told that it need not.

use harness::cl::arg::{Handles, Named};
use harness::cl::sys::*;
use harness::cl::{Host, Mem, NdRange, Queue, enqueue, named};
use harness::{Case, Effort, Requirement, Result, Test};

use super::MIGRATING;
use super::image::{Band, Extent};
use super::kernels::{MIX, mix};
use super::team::{MEMBERS, Members, Team};
use super::tracked::{PLAIN, WHOLE};
use crate::random_bytes;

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

type Body = fn(&Test<'_>, &Team) -> Result;

const KINDS: [(&str, &[Requirement], Body); 2] = [
    ("buffer", &[Requirement::Compiler], buffers),
    ("image", &[Requirement::Compiler, Requirement::Images], images),
];

pub fn cases() -> Vec<Case> {
    let effort = Effort { seconds: 0.3, ..Effort::SMALL };
    let of_kind = |(kind, needs, body): (&'static str, &'static [Requirement], Body)| {
        MEMBERS.map(|(name, members): (&str, Members)| {
            let body = move |t: &Test<'_>| body(t, &Team::of(t, members, needs)?);
            Case::new(format!("buffer.migrate.{kind}.{name}"), MIGRATING, body)
                .family(format!("buffer.migrate.{kind}"))
                .requires(needs.iter().copied())
                .khronos(format!("test_buffers:{kind}_migrate"))
                .efforts(effort, effort)
        })
    };
    KINDS.into_iter().flat_map(of_kind).collect()
}

fn migrate(queue: &Queue, objects: &[&Mem], flags: Named<cl_mem_migration_flags>) -> Result {
    let list = Handles::of(objects);
    // SAFETY: the count is that of the list.
    Ok(unsafe { enqueue!(clEnqueueMigrateMemObjects(queue, list.count(), &list, flags), &[]) }?
        .wait()?)
}

/// Each way to migrate, through each queue, before a kernel on each queue.
fn each_route(
    t: &Test<'_>,
    team: &Team,
    body: impl Fn(Named<cl_mem_migration_flags>, usize, usize) -> Result,
) -> Result {
    let queues = team.queues.len();
    for (name, flags) in FLAGS {
        for (to, user) in (0..queues * queues).map(|pair| (pair / queues, pair % queues)) {
            t.variant(format!("{name}-through{to}-used_by{user}"), || body(flags, to, user))?;
        }
    }
    Ok(())
}

fn loses_contents(flags: Named<cl_mem_migration_flags>) -> bool {
    flags.value & CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED != 0
}

fn buffers(t: &Test<'_>, team: &Team) -> Result {
    let (kernel, len) = (t.program_for_all(&team.context, MIX)?.kernel(c"mix_in")?, 4099);
    each_route(t, team, |flags, to, user| {
        let (mover, site) = (team.site(t, to), team.site(t, user));
        for storage in WHOLE {
            let (mut data, other) = (site.random(storage, 0, len)?, site.random(PLAIN, 1, len)?);
            let memory = data.memory.retain()?;
            // The second round migrates what only the first round's device has seen.
            for key in [0x35, 0xE2] {
                site.queue.finish()?;
                migrate(mover.queue, &[&other.memory, &memory], flags)?;
                if loses_contents(flags) {
                    site.queue.write(&memory, 0, data.bytes())?;
                    site.queue.write(&other.memory, 0, other.bytes())?;
                }
                mix(site, &kernel, (&memory, data.bytes_mut()), &other, key)?;
            }
            data.check(&format!("a migrated buffer ({}) after a kernel", storage.name))?;
            other.check("the migrated input of a kernel")?;
        }
        Ok(())
    })
}

fn images(t: &Test<'_>, team: &Team) -> Result {
    let (kernel, extent) =
        (t.program_for_all(&team.context, COMBINE)?.kernel(c"combine")?, Extent::flat(23, 7));
    each_route(t, team, |flags, to, user| {
        let (mover, queue) = (&team.queues[to], &team.queues[user]);
        let image = |flags: cl_mem_flags| extent.image(&team.context, flags);
        let (a, b) = (image(CL_MEM_READ_ONLY)?, image(CL_MEM_READ_ONLY | CL_MEM_ALLOC_HOST_PTR)?);
        let out = image(CL_MEM_WRITE_ONLY)?;
        let pixels = [0, 1, 2].map(|stream| random_bytes(t, stream, extent.bytes()));
        let write = || {
            [&a, &b, &out].into_iter().zip(&pixels).try_for_each(|(image, pixels)| {
                Band::whole(queue, image, extent).write_and_wait(&Host::of(pixels))
            })
        };
        write()?;
        migrate(mover, &[&a, &b, &out], flags)?;
        if loses_contents(flags) {
            write()?;
        }
        t.launch_on(queue, &kernel, &NdRange::of(&extent.size[..2]), &[&a, &b, &out])?.wait()?;
        if !loses_contents(flags) {
            migrate(mover, &[&out], flags)?;
        }
        let mut found = Host::new(extent.bytes());
        Band::whole(mover, &out, extent).read(&mut found)?;
        let expected: Vec<u8> = pixels[0].iter().zip(&pixels[1]).map(|(a, b)| a ^ !b).collect();
        t.expect_equal("what a kernel made of migrated images", &found, &expected)
    })
}
