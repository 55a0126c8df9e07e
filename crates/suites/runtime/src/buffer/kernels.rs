//! Kernels see what the host put in a buffer, and the host what they stored, by every method.

use fixtures::Site;
use fixtures::command::{Command, Kind};
use fixtures::events::barrier;
use fixtures::features::IMMUTABLE;
use fixtures::memory::{Memory, random_bytes};
use harness::cl::sys::*;
use harness::cl::{Host, Kernel, Mem, NdRange, Pending, Queue, named};
use harness::oracle::Type;
use harness::rules::prelude::*;
use harness::{Case, Depth, Effort, Requirement, Result, Source, Test, Value};

use super::kinds::{BufferKind, PLAIN, WHOLE};
use super::map::{ADDRESS, map_region};
use super::shape::repeated;

const SHARED: Rule = Rule {
    id: "buffer.kernel.shared",
    text: "A kernel reads what earlier commands of its queue put in a buffer, and later reads and \
           maps show what it stored, whatever the flags of the buffer.",
    section: api("_buffer_objects"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

pub const MIX: &str = include_str!("mix.cl");

const ITEMS: usize = 67;

/// Enough that a driver stages the transfer. Quick depth has it only for the widest type.
const MANY_ITEMS: usize = 16_411;

/// How data reaches the input, and comes back from the output.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Method {
    Creation,
    Blocking,
    Events,
    Barrier,
    Map,
    Fill,
}

use Method::*;

const METHODS: [Method; 6] = [Creation, Blocking, Events, Barrier, Map, Fill];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Element {
    Scalar(Type),
    /// An `int` and a `float`.
    Struct,
}

use Element::*;

pub fn cases() -> Vec<Case> {
    let effort = Effort { seconds: 0.2, ..Effort::SMALL };
    let typed = |element: Element| {
        let name = if let Scalar(ty) = element { ty.name() } else { "struct" };
        let is_64_bits = matches!(element, Scalar(Type::Long | Type::Ulong));
        let case =
            Case::new(format!("buffer.kernel.{name}"), SHARED, move |t| reverse(t, element, 0))
                .about(format!(
                    "Sends {name} values to a kernel and fetches them back, in six ways."
                ))
                .family("buffer.kernel")
                .requires(is_64_bits.then_some(Requirement::Int64))
                .program(source(element, "global"))
                .efforts(effort, effort);
        claims(element)
            .map(|test| format!("test_buffers:buffer_{test}_{name}"))
            .fold(case, Case::khronos)
    };
    let immutable = |t: &Test<'_>| reverse(t, Scalar(Type::Int), CL_MEM_IMMUTABLE_EXT);
    let immutable = Case::new("buffer.kernel.immutable", SHARED, immutable)
        .about("Reads immutable buffers through a pointer to constant memory.")
        .family("buffer.kernel")
        .requires([IMMUTABLE])
        .program(source(Scalar(Type::Int), "constant"))
        .khronos("test_buffers:write_from_immutable_buffer_to_buffer");
    let in_place = Case::new("buffer.kernel.in_place", SHARED, in_place)
        .about("Changes each kind of buffer by a kernel and through a map, in turn.")
        .also([ADDRESS])
        .program(Source::new(MIX).define("mix_in", "OWN(mix)"))
        .khronos("test_basic:hostptr")
        .khronos("test_basic:arraycopy");
    let flags = ["read_write", "read_only", "write_only", "copy_host", "alloc_ref"];
    let tests = flags.iter().map(|name| format!("test_buffers:mem_{name}_flags"));
    let scalars = Type::INTEGERS.iter().chain(&[Type::Half, Type::Float]).map(|ty| Scalar(*ty));
    scalars
        .chain([Struct])
        .map(typed)
        .chain([immutable, tests.fold(in_place, Case::khronos)])
        .collect()
}

fn source(element: Element, space: &str) -> Source {
    let (kind, name) = match element {
        Scalar(ty) => (u8::from(ty == Type::Half), ty.name()),
        Struct => (2, "OWN(pair)"),
    };
    let text = Source::new(include_str!("reverse.cl"));
    text.define("KIND", kind).define("T", name).define("SPACE", space)
}

fn claims(element: Element) -> impl Iterator<Item = &'static str> {
    let count = match element {
        Scalar(Type::Half) => 2,
        Struct => 5,
        Scalar(_) => usize::MAX,
    };
    let blocking = ["read", "write", "fill", "map_read", "map_write"];
    blocking.into_iter().chain(["read_async", "write_async", "read_array_barrier"]).take(count)
}

/// Seeded elements. Those with floating point are normal numbers, which every device keeps.
fn elements(t: &Test<'_>, element: Element, stream: u64, len: usize) -> Vec<u8> {
    let mut bytes = random_bytes(t, stream, len);
    if matches!(element, Scalar(Type::Half | Type::Float) | Struct) {
        for pair in bytes.chunks_exact_mut(2) {
            let normal = u16::from_ne_bytes([pair[0], pair[1]]) & 0xBFFF | 0x0480;
            pair.copy_from_slice(&normal.to_ne_bytes());
        }
    }
    bytes
}

fn reverse(t: &Test<'_>, element: Element, input_flags: cl_mem_flags) -> Result {
    let (kernel, site) = (t.kernel("reverse")?, Site::of(t)?);
    let (size, widths): (usize, &[u32]) = match element {
        Scalar(ty) => (ty.bytes(), &[1, 2, 4, 8, 16]),
        Struct => (8, &[1]),
    };
    let methods = if input_flags == 0 { &METHODS[..] } else { &METHODS[..1] };
    for (&width, &method) in widths.iter().flat_map(|w| methods.iter().map(move |m| (w, m))) {
        for kind in BufferKind::allowing(input_flags) {
            t.variant(format!("width{width}-{method:?}-{}", kind.name).to_lowercase(), || {
                let stride = size * width as usize;
                let is_widest = (element, width) == (Scalar(Type::Long), 16);
                let items = match input_flags {
                    0 if t.depth == Depth::Full || is_widest => MANY_ITEMS,
                    0 => ITEMS,
                    // An embedded device may have only 1 KiB of constant memory.
                    _ => 13,
                };
                let [old, new] = [0, 1].map(|stream| elements(t, element, stream, items * stride));
                let flags = if input_flags == 0 { CL_MEM_READ_ONLY } else { input_flags };
                let mut input = Memory::new(t, &site, kind.with(flags).storage(), &old)?;
                let mut output = kind.with(CL_MEM_WRITE_ONLY).random(t, &site, 2, old.len())?;

                let pending = send(&t.queue, &mut input, method, &new, stride)?;
                let range = NdRange::of(&[items]);
                t.launch(&kernel, &range, &[input.object(), output.object(), &Value(width)])?;
                let expected: Vec<&[u8]> = input.bytes().chunks(stride).rev().collect();
                output.bytes_mut().copy_from_slice(&expected.concat());
                let found = fetch(&t.queue, output.object(), method, old.len())?;
                pending.map(Pending::wait).transpose()?;
                t.check_host_guards(&found)?;
                t.expect_equal("the bytes that a kernel stored", &found, output.bytes())?;
                found.unmap()?;
                output.expect(t, "the output of a kernel")?;
                input.expect(t, "the input of a kernel")
            })?;
        }
    }
    Ok(())
}

fn send(
    queue: &Queue,
    input: &mut Memory,
    method: Method,
    new: &[u8],
    stride: usize,
) -> Result<Option<Pending<Host<u8>>>> {
    let mut pending = None;
    match method {
        Creation => return Ok(None),
        Blocking => queue.write(input.object(), 0, new)?,
        Events | Barrier => {
            pending = Some(queue.write_later(input.object(), 0, Host::of(new), &[])?)
        }
        Map => {
            let mut mapped = queue.map(input.object(), named!(CL_MAP_WRITE), 0, new.len())?;
            mapped.write(0, new);
            mapped.unmap()?;
        }
        Fill => {
            let mut fill = Command::between(Kind::FillBuffer, input, input);
            repeated(stride, 3, ITEMS - 8).set(&mut fill);
            fill.set_pattern(&new[..stride]);
            // SAFETY: the driver copies the pattern before it returns.
            unsafe { fill.enqueue() }?;
            fill.apply(&[], input.bytes_mut());
            return Ok(None);
        }
    }
    input.bytes_mut().copy_from_slice(new);
    Ok(pending)
}

fn fetch(queue: &Queue, output: &Mem, method: Method, len: usize) -> Result<Host<u8>> {
    Ok(match method {
        Creation | Blocking | Fill => queue.read(output, 0, len)?,
        Events => queue.read_later(output, 0, Host::new(len), &[])?.wait()?,
        Barrier => {
            let pending = queue.read_later(output, 0, Host::new(len), &[])?;
            barrier(queue, &[])?.wait()?;
            pending.wait()?
        }
        Map => queue.map(output, named!(CL_MAP_READ), 0, len)?,
    })
}

/// What [`MIX`] does.
pub fn mix_model(data: &mut [u8], other: &[u8], key: u8) {
    for (byte, other) in data.iter_mut().zip(other) {
        *byte = byte.wrapping_mul(3).wrapping_add(other ^ key);
    }
}

/// Runs [`MIX`] on all of `data`, and updates its `model`.
pub fn mix(
    t: &Test<'_>,
    site: &Site,
    kernel: &Kernel,
    (data, model): (&Mem, &mut [u8]),
    other: &Memory,
    key: u8,
) -> Result {
    let (range, argument) = (NdRange::of(&[model.len()]), Value(u32::from(key)));
    t.launch_on(site.queue(), kernel, &range, &[data, other.object(), &argument])?;
    mix_model(model, other.bytes(), key);
    Ok(())
}

fn in_place(t: &Test<'_>) -> Result {
    let (kernel, site, len) = (t.kernel("mix")?, Site::of(t)?, 1021);
    for (kind, other) in BufferKind::all().zip(WHOLE.into_iter().rev().chain([PLAIN; 2])) {
        t.variant(kind.name, || {
            let mut data = kind.with(CL_MEM_READ_WRITE).random(t, &site, 0, len)?;
            let (object, other) = (data.object().retain()?, other.random(t, &site, 1, len)?);
            for key in [0x11, 0xC6] {
                mix(t, &site, &kernel, (&object, data.bytes_mut()), &other, key)?;
                map_region(t, &mut data, named!(CL_MAP_WRITE), (13, 101), true)?;
            }
            other.expect(t, "the input of a kernel")
        })?;
    }
    Ok(())
}
