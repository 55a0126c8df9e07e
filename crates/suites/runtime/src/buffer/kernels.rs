//! Kernels see what the host put in a buffer, and the host what they stored, by every route.

use harness::cl::sys::*;
use harness::cl::{Host, Kernel, Mem, NdRange, Queue, enqueue, named};
use harness::oracle::Type;
use harness::{Case, Depth, Effort, Requirement, Result, Source, Test, Value};

use super::command::{Command, Op};
use super::shape::repeated;
use super::tracked::{IMMUTABLE, PLAIN, Site, Storage, Tracked, WHOLE};
use super::{CREATING, claiming};
use crate::{element_types, random_bytes};

pub const MIX: &str = include_str!("mix.cl");

const ITEMS: usize = 67;

/// Enough that a driver stages the transfer. Quick depth has it only for the widest type.
const MANY_ITEMS: usize = 16_411;

/// How data reaches the input, and comes back from the output.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Route {
    Creation,
    Blocking,
    Events,
    Barrier,
    Map,
    Fill,
}

const ROUTES: [Route; 6] =
    [Route::Creation, Route::Blocking, Route::Events, Route::Barrier, Route::Map, Route::Fill];

pub fn cases() -> Vec<Case> {
    let effort = Effort { seconds: 0.2, ..Effort::SMALL };
    let typed = |(name, size): (&'static str, usize)| {
        let body = move |t: &Test<'_>| reverse(t, name, size, 0);
        let case = Case::new(format!("buffer.kernel.{name}"), CREATING, body)
            .family("buffer.kernel")
            .requires(name.ends_with("long").then_some(Requirement::Int64))
            .program(source(name, "global"))
            .efforts(effort, effort);
        claiming(case, khronos(name))
    };
    let immutable = |t: &Test<'_>| reverse(t, "int", 4, CL_MEM_IMMUTABLE_EXT);
    let immutable = Case::new("buffer.kernel.immutable", CREATING, immutable)
        .family("buffer.kernel")
        .requires([IMMUTABLE])
        .program(source("int", "constant"))
        .khronos("test_buffers:write_from_immutable_buffer_to_buffer");
    let in_place = Case::new("buffer.kernel.in_place", CREATING, in_place)
        .program(Source::new(MIX).define("mix_in", "OWN(mix)"))
        .khronos("test_basic:hostptr")
        .khronos("test_basic:arraycopy");
    let flags = ["read_write", "read_only", "write_only", "copy_host", "alloc_ref"];
    let in_place = claiming(in_place, flags.map(|name| format!("test_buffers:mem_{name}_flags")));
    element_types(&[Type::Half, Type::Float]).map(typed).chain([immutable, in_place]).collect()
}

fn source(element: &str, space: &str) -> Source {
    let (kind, name) = match element {
        "half" => (1, element),
        "struct" => (2, "OWN(pair)"),
        _ => (0, element),
    };
    let text = Source::new(include_str!("reverse.cl"));
    text.define("KIND", kind).define("T", name).define("SPACE", space)
}

fn khronos(element: &str) -> Vec<String> {
    let all = ["read", "write", "fill", "map_read", "map_write", "read_async", "write_async"];
    let routes = match element {
        "half" => all[..2].to_vec(),
        "struct" => all[..5].to_vec(),
        _ => [&all[..], &["read_array_barrier"]].concat(),
    };
    routes.iter().map(|route| format!("test_buffers:buffer_{route}_{element}")).collect()
}

/// Seeded elements. Those with floating point are normal numbers, which every device keeps.
fn elements(t: &Test<'_>, element: &str, stream: u64, len: usize) -> Vec<u8> {
    let mut bytes = random_bytes(t, stream, len);
    if ["half", "float", "struct"].contains(&element) {
        for pair in bytes.chunks_exact_mut(2) {
            let normal = u16::from_ne_bytes([pair[0], pair[1]]) & 0xBFFF | 0x0480;
            pair.copy_from_slice(&normal.to_ne_bytes());
        }
    }
    bytes
}

fn reverse(t: &Test<'_>, element: &str, size: usize, input_flags: cl_mem_flags) -> Result {
    let kernel = t.kernel("reverse")?;
    let widths: &[u32] = if element == "struct" { &[1] } else { &[1, 2, 4, 8, 16] };
    let routes = if input_flags == 0 { &ROUTES[..] } else { &ROUTES[..1] };
    for (&width, &route) in widths.iter().flat_map(|w| routes.iter().map(move |r| (w, r))) {
        for storage in Storage::allowing(input_flags) {
            let name = format!("width{width}-{route:?}-{}", storage.name).to_lowercase();
            t.variant(name, || {
                let (site, stride) = (Site::of(t), size * width as usize);
                // An embedded device may have only 1 KiB of constant memory.
                let items = match input_flags {
                    0 if t.depth == Depth::Full || (stride == 128 && element == "long") => {
                        MANY_ITEMS
                    }
                    0 => ITEMS,
                    _ => 13,
                };
                let [old, new] = [0, 1].map(|stream| elements(t, element, stream, items * stride));
                let flags = if input_flags == 0 { CL_MEM_READ_ONLY } else { input_flags };
                let mut input = site.holding(storage.with(flags), &old)?;
                let mut output = site.random(storage.with(CL_MEM_WRITE_ONLY), 2, old.len())?;

                let lent = send(&mut input, route, &new, stride)?;
                let range = NdRange::of(&[items]);
                t.launch(&kernel, &range, &[&input.memory, &output.memory, &Value(width)])?;
                let expected: Vec<&[u8]> = input.bytes().chunks(stride).rev().collect();
                output.bytes_mut().copy_from_slice(&expected.concat());
                let found = fetch(&t.queue, &output.memory, route, old.len())?;
                lent.map(|pending| pending.wait()).transpose()?;
                t.check_host_guards(&found)?;
                t.expect_equal("the bytes that a kernel stored", &found, output.bytes())?;
                found.unmap()?;
                output.check("the output of a kernel")?;
                input.check("the input of a kernel")
            })?;
        }
    }
    Ok(())
}

fn send(
    input: &mut Tracked<'_>,
    route: Route,
    new: &[u8],
    stride: usize,
) -> Result<Option<harness::cl::Pending<Host<u8>>>> {
    let queue = input.site.queue;
    let mut lent = None;
    match route {
        Route::Creation => return Ok(None),
        Route::Blocking => queue.write(&input.memory, 0, new)?,
        Route::Events | Route::Barrier => {
            lent = Some(queue.write_later(&input.memory, 0, Host::of(new), &[])?);
        }
        Route::Map => {
            let mut mapped = queue.map(&input.memory, named!(CL_MAP_WRITE), 0, new.len())?;
            mapped.write(0, new);
            mapped.unmap()?;
        }
        Route::Fill => {
            let (mut pattern, shape) = (Host::of(&new[..stride]), repeated(stride, 3, ITEMS - 8));
            let fill = Command::new(Op::Fill, queue, &input.memory, pattern.pointer(), shape);
            // SAFETY: the driver copies the pattern before it returns.
            unsafe { fill.enqueue() }?;
            shape.store(input.bytes_mut(), &new[..stride].repeat(ITEMS));
            return Ok(None);
        }
    }
    input.bytes_mut().copy_from_slice(new);
    Ok(lent)
}

fn fetch(queue: &Queue, output: &Mem, route: Route, len: usize) -> Result<Host<u8>> {
    Ok(match route {
        Route::Creation | Route::Blocking | Route::Fill => queue.read(output, 0, len)?,
        Route::Events => queue.read_later(output, 0, Host::new(len), &[])?.wait()?,
        Route::Barrier => {
            let pending = queue.read_later(output, 0, Host::new(len), &[])?;
            // SAFETY: only handles are passed.
            unsafe { enqueue!(clEnqueueBarrierWithWaitList(queue), &[]) }?.wait()?;
            pending.wait()?
        }
        Route::Map => queue.map(output, named!(CL_MAP_READ), 0, len)?,
    })
}

/// Runs [`MIX`] on all of `data`, whose model is `model`; `other` comes with its own.
pub fn mix(
    site: Site<'_>,
    kernel: &Kernel,
    (data, model): (&Mem, &mut [u8]),
    other: &Tracked<'_>,
    key: u8,
) -> Result {
    let (range, argument) = (NdRange::of(&[model.len()]), Value(u32::from(key)));
    site.t.launch_on(site.queue, kernel, &range, &[data, &other.memory, &argument])?;
    for (byte, other) in model.iter_mut().zip(other.bytes()) {
        *byte = byte.wrapping_mul(3).wrapping_add(other ^ key);
    }
    Ok(())
}

/// A kernel reads and writes one buffer, between which the host changes it through a mapping.
fn in_place(t: &Test<'_>) -> Result {
    let (kernel, site, len) = (t.kernel("mix")?, Site::of(t), 1021);
    for (storage, other) in Storage::all().zip(WHOLE.into_iter().rev().chain([PLAIN; 2])) {
        t.variant(storage.name, || {
            let mut data = site.random(storage.with(CL_MEM_READ_WRITE), 0, len)?;
            let (memory, other) = (data.memory.retain()?, site.random(other, 1, len)?);
            for key in [0x11, 0xC6] {
                mix(site, &kernel, (&memory, data.bytes_mut()), &other, key)?;
                super::map::map_region(&mut data, named!(CL_MAP_WRITE), 13, 101, true)?;
            }
            other.check("the input of a kernel")
        })?;
    }
    Ok(())
}
