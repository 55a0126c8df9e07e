//! Kernels see what the host put in a buffer, and the host what they stored, by every method.

use fixtures::Site;
use fixtures::command::{Command, Kind};
use fixtures::features::IMMUTABLE;
use fixtures::memory::{Memory, random_bytes};
use harness::cl::arg::Null;
use harness::cl::sys::*;
use harness::cl::{Host, Info, Kernel, Mem, NdRange, Pending, Queue, call, named};
use harness::oracle::Type;
use harness::rules::prelude::*;
use harness::{Case, Depth, Effort, Language, Requirement, Result, Source, Test, Value};

use super::kernels::SHARED;
use super::kinds::{ALLOC_HOST_PTR, BufferKind, PLAIN, WHOLE};
use super::shape::repeated;

const KEEPS_BITS: Rule = Rule {
    id: "buffer.kernel.keeps_bits",
    text: "A half that is loaded and stored keeps its bits, even if it is subnormal or a NaN.",
    section: api("cl_khr_fp16"),
    binds: Binds::Never,
    harm: Harm::Detail,
    khronos: Khronos::Only,
};

const ITEMS: usize = 67;

/// Enough that a driver stages the transfer. Quick depth has it only for the widest type.
const MANY_ITEMS: usize = 16_411;

/// Whole pages, which a driver may share with the host, or move in equal blocks.
const ROUND_ITEMS: usize = 1 << 14;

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
    /// Through `vload_half` and `vstore_half`, which need no extension.
    StoredHalf,
    /// An `int` and a `float`.
    Struct,
}

use Element::*;

impl Element {
    fn name(self) -> &'static str {
        match self {
            Scalar(Type::Half) => "fp16",
            Scalar(ty) => ty.name(),
            StoredHalf => "half",
            Struct => "struct",
        }
    }

    /// As the kernel writes it, and its bytes.
    fn constant(self) -> (String, Vec<u8>) {
        let (largest, largest_bytes) = ("(float)0x1.fffffep127", f32::MAX.to_ne_bytes());
        match self {
            Scalar(Type::Half) => ("(half)96".into(), 0x5600_u16.to_ne_bytes().into()),
            StoredHalf => ("96.0f".into(), 0x5600_u16.to_ne_bytes().into()),
            Scalar(Type::Float) => (largest.into(), largest_bytes.into()),
            Struct => (largest.into(), [(-5_i32).to_ne_bytes(), largest_bytes].concat()),
            // It has a bit in each half.
            Scalar(ty) => {
                let shift = 4 * ty.bytes();
                let bytes = ((1_u64 << shift) + 7).to_le_bytes()[..ty.bytes()].into();
                (format!("(T)(((T)1 << {shift}) + 7)"), bytes)
            }
        }
    }

    fn source(self, space: &str) -> Source {
        let text = Source::new(include_str!("reverse.cl")).language(Language::Newest);
        let (text, kind, name) = match self {
            Scalar(Type::Half) => (text.extension("cl_khr_fp16"), 0, "half"),
            Scalar(ty) => (text, 0, ty.name()),
            StoredHalf => (text, 1, "half"),
            Struct => (text, 2, "OWN(pair)"),
        };
        let text = text.define("CONSTANT", self.constant().0);
        text.define("KIND", kind).define("T", name).define("SPACE", space)
    }

    /// Seeded elements. Those with floating point are normal numbers, which every device keeps.
    fn values(self, t: &Test<'_>, stream: u64, len: usize) -> Vec<u8> {
        let mut bytes = random_bytes(t, stream, len);
        if matches!(self, Scalar(Type::Half | Type::Float) | StoredHalf | Struct) {
            for pair in bytes.chunks_exact_mut(2) {
                let normal = u16::from_ne_bytes([pair[0], pair[1]]) & 0xBFFF | 0x0480;
                pair.copy_from_slice(&normal.to_ne_bytes());
            }
        }
        bytes
    }
}

fn elements() -> impl Iterator<Item = Element> {
    let scalars = Type::INTEGERS.iter().map(|ty| Scalar(*ty));
    scalars.chain([StoredHalf, Scalar(Type::Half), Scalar(Type::Float), Struct])
}

pub fn cases() -> Vec<Case> {
    let effort = Effort { seconds: 0.3, ..Effort::SMALL };
    let typed = |element: Element| {
        let name = element.name();
        let requirement = match element {
            Scalar(Type::Long | Type::Ulong) => Some(Requirement::Int64),
            Scalar(Type::Half) => Some(Requirement::Extension("cl_khr_fp16")),
            _ => None,
        };
        let case =
            Case::new(format!("buffer.kernel.{name}"), SHARED, move |t| every_way(t, element))
                .about(format!(
                    "Sends {name} values to a kernel and fetches them back, in six ways."
                ))
                .also((element == Scalar(Type::Half)).then_some(KEEPS_BITS))
                .family("buffer.kernel")
                .requires(requirement)
                .program(element.source("global"))
                .efforts(effort, effort);
        claims(element).into_iter().fold(case, Case::khronos)
    };
    let immutable = Case::new("buffer.kernel.immutable", SHARED, immutable)
        .about("Reads immutable buffers through a pointer to constant memory.")
        .family("buffer.kernel")
        .requires([IMMUTABLE])
        .program(Scalar(Type::Int).source("constant"))
        .khronos("test_buffers:write_from_immutable_buffer_to_buffer");
    elements().map(typed).chain([immutable]).collect()
}

fn claims(element: Element) -> Vec<String> {
    let (name, count) = match element {
        StoredHalf => return Vec::new(),
        Scalar(Type::Half) => ("half", 2),
        Struct => ("struct", 5),
        Scalar(ty) => (ty.name(), usize::MAX),
    };
    let blocking = ["read", "write", "fill", "map_read", "map_write"];
    let ways = blocking.into_iter().chain(["read_async", "write_async", "read_array_barrier"]);
    let mut tests: Vec<String> =
        ways.take(count).map(|way| format!("test_buffers:buffer_{way}_{name}")).collect();
    tests.extend((name != "half").then(|| format!("test_profiling:read_array_{name}")));
    let others: &[&str] = match element {
        Scalar(Type::Int) => &[
            "test_buffers:buffer_read_random_size",
            "test_buffers:mem_read_write_flags",
            "test_buffers:mem_read_only_flags",
            "test_buffers:mem_write_only_flags",
            "test_buffers:mem_copy_host_flags",
            "test_buffers:mem_alloc_ref_flags",
        ],
        Scalar(Type::Uint) => &["test_basic:arraycopy"],
        _ => &[],
    };
    tests.into_iter().chain(others.iter().map(|test| test.to_string())).collect()
}

/// The Khronos tests that read a buffer into its own `host_ptr`, or write it from there.
pub fn tests_through_host_ptr() -> impl Iterator<Item = String> {
    let is_such = |test: &String| {
        let way = test.strip_prefix("test_buffers:buffer_").and_then(|it| it.rsplit_once('_'));
        matches!(way, Some(("read" | "write_async", name)) if name != "struct")
    };
    // An optional type's test must skip with that type's case.
    let is_core = |it: &Element| !matches!(it, Scalar(Type::Half));
    elements().filter(is_core).flat_map(claims).filter(is_such)
}

/// One launch, between a transfer to its input and one from its output.
#[derive(Clone, Copy)]
struct Trip<'a> {
    kernel: &'a Kernel,
    element: Element,
    width: usize,
    method: Method,
    items: usize,
    input: BufferKind,
    output: BufferKind,
}

const WIDTHS: [usize; 5] = [1, 2, 4, 8, 16];

fn every_way(t: &Test<'_>, element: Element) -> Result {
    let (kernel, is_full) = (&t.kernel("reverse")?, t.depth == Depth::Full);
    let widths = if element == Struct { &WIDTHS[..1] } else { &WIDTHS };
    let ways = widths.iter().flat_map(|width| METHODS.map(|method| (*width, method)));
    let pairs: Vec<[BufferKind; 2]> =
        WHOLE.into_iter().flat_map(|input| WHOLE.map(|output| [input, output])).collect();
    for (index, (width, method)) in ways.enumerate() {
        let is_widest = (element, width) == (Scalar(Type::Long), 16);
        let items = t.depth.pick(ITEMS, if is_widest { MANY_ITEMS } else { ITEMS }, MANY_ITEMS);
        let trip = Trip { kernel, element, width, method, items, input: PLAIN, output: PLAIN };
        for kind in WHOLE {
            let (input, output) = (kind.with(CL_MEM_READ_ONLY), kind.with(CL_MEM_WRITE_ONLY));
            Trip { input, output, ..trip }.variant(t, kind.name)?;
        }
        if !matches!(method, Creation | Fill) {
            [PLAIN, ALLOC_HOST_PTR]
                .into_iter()
                .try_for_each(|kind| trip.on_new_buffers(t, kind))?;
        }
        // At quick depth the pairs take turns, in steps that change both of their kinds.
        let chosen = if is_full { &pairs[..] } else { &pairs[7 * index % pairs.len()..][..1] };
        for &[input, output] in chosen {
            let name = format!("{}-to-{}", input.name, output.name);
            Trip { items: t.depth.pick(256, ROUND_ITEMS, ROUND_ITEMS), input, output, ..trip }
                .variant(t, &name)?;
        }
        if (element, method) == (Scalar(Type::Half), Blocking) && t.depth > Depth::Smoke {
            let every_half: Vec<u8> = (0..=u16::MAX).flat_map(u16::to_ne_bytes).collect();
            let trip = Trip { items: (1 << 16) / width, ..trip };
            let run = || trip.run(t, &vec![0; every_half.len()], &every_half);
            t.variant(format!("width{width}-every_half"), || t.under(&KEEPS_BITS, run))?;
        }
    }
    Ok(())
}

fn immutable(t: &Test<'_>) -> Result {
    let (kernel, element, method) = (&t.kernel("reverse")?, Scalar(Type::Int), Creation);
    let room: u64 = t.device.get(named!(CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE))?;
    for width in WIDTHS {
        // An embedded device may have only 1 KiB of constant memory.
        let most = (room / 4 / width as u64).min(ROUND_ITEMS as u64) as usize;
        for kind in BufferKind::allowing(CL_MEM_IMMUTABLE_EXT) {
            let (input, output) = (kind.with(CL_MEM_IMMUTABLE_EXT), kind.with(CL_MEM_WRITE_ONLY));
            let trip = Trip { kernel, element, width, method, items: 13, input, output };
            trip.variant(t, kind.name)?;
            Trip { items: most, output: PLAIN, ..trip }
                .variant(t, &format!("{}-to-plain", kind.name))?;
        }
    }
    Ok(())
}

impl Trip<'_> {
    fn variant(self, t: &Test<'_>, buffers: &str) -> Result {
        let Trip { element, width, method, items, .. } = self;
        t.variant(format!("width{width}-{method:?}-{buffers}").to_lowercase(), || {
            let len = items * width * element.constant().1.len();
            self.run(t, &element.values(t, 0, len), &element.values(t, 1, len))
        })
    }

    /// The transfer is the first use of the input, and the launch that of the output. A driver may
    /// not have allocated them yet.
    fn on_new_buffers(self, t: &Test<'_>, kind: BufferKind) -> Result {
        let Trip { kernel, element, width, method, items, .. } = self;
        t.variant(format!("width{width}-{method:?}-new_{}", kind.name).to_lowercase(), || {
            let values = element.values(t, 3, items * width * element.constant().1.len());
            let new = || kind.untouched(t, values.len());
            let (input, output) = (new()?, new()?);
            let pending = put(&t.queue, &input, method, &values)?;
            t.launch(kernel, &NdRange::of(&[items]), &[&input, &output, &Value(width as u32)])?;
            let found = fetch(&t.queue, &output, method, values.len())?;
            pending.map(Pending::wait).transpose()?;
            t.check_host_guards(&found)?;
            t.expect_equal("the bytes that a kernel stored", &found, &self.stored(&values))?;
            Ok(found.unmap()?)
        })
    }

    /// What the kernel makes of its input.
    fn stored(self, input: &[u8]) -> Vec<u8> {
        let constant = self.element.constant().1.repeat(self.width);
        let mut elements: Vec<&[u8]> = input.chunks(constant.len()).rev().collect();
        elements.iter_mut().skip(3).step_by(8).for_each(|stored| *stored = &constant);
        elements.concat()
    }

    /// The input is made with the `old` bytes, and is then sent the `new` ones.
    fn run(self, t: &Test<'_>, old: &[u8], new: &[u8]) -> Result {
        let Trip { kernel, element, width, method, items, .. } = self;
        let (site, constant) = (Site::of(t)?, element.constant().1.repeat(width));
        let mut input = Memory::new(t, &site, self.input.storage(), old)?;
        let mut output = self.output.random(t, &site, 2, old.len())?;

        let pending = send(&t.queue, &mut input, method, new, constant.len())?;
        let mut range = NdRange::of(&[items]);
        if (method, items) == (Map, ROUND_ITEMS) {
            let most = t.work_group_size(kernel)?.min(t.work_item_sizes()?[0]).min(items);
            range.local = vec![1 << most.ilog2()];
        }
        t.launch(kernel, &range, &[input.object(), output.object(), &Value(width as u32)])?;
        output.bytes_mut().copy_from_slice(&self.stored(input.bytes()));
        let found = fetch(&t.queue, output.object(), method, old.len())?;
        pending.map(Pending::wait).transpose()?;
        t.check_host_guards(&found)?;
        t.expect_equal("the bytes that a kernel stored", &found, output.bytes())?;
        found.unmap()?;
        output.expect(t, "the output of a kernel")?;
        input.expect(t, "the input of a kernel")
    }
}

fn send(
    queue: &Queue,
    input: &mut Memory,
    method: Method,
    new: &[u8],
    stride: usize,
) -> Result<Option<Pending<Host<u8>>>> {
    match method {
        Creation => {}
        Fill => {
            let mut fill = Command::between(Kind::FillBuffer, input, input);
            repeated(stride, 3, new.len() / stride - 8).set(&mut fill);
            fill.set_pattern(&new[..stride]);
            // SAFETY: the driver copies the pattern before it returns.
            unsafe { fill.enqueue() }?;
            fill.apply(&[], input.bytes_mut());
        }
        _ => input.bytes_mut().copy_from_slice(new),
    }
    put(queue, input.object(), method, new)
}

/// By the methods that replace all of a buffer.
fn put(
    queue: &Queue,
    input: &Mem,
    method: Method,
    new: &[u8],
) -> Result<Option<Pending<Host<u8>>>> {
    match method {
        Creation | Fill => {}
        Blocking => queue.write(input, 0, new)?,
        Events | Barrier => return Ok(Some(queue.write_later(input, 0, Host::of(new), &[])?)),
        Map => {
            let mut mapped = queue.map(input, named!(CL_MAP_WRITE), 0, new.len())?;
            mapped.write(0, new);
            mapped.unmap()?;
        }
    }
    Ok(None)
}

fn fetch(queue: &Queue, output: &Mem, method: Method, len: usize) -> Result<Host<u8>> {
    Ok(match method {
        Creation | Blocking | Fill => queue.read(output, 0, len)?,
        Events => queue.read_later(output, 0, Host::new(len), &[])?.wait()?,
        Barrier => {
            let pending = queue.read_later(output, 0, Host::new(len), &[])?;
            // SAFETY: only a handle is passed.
            unsafe { call!(clEnqueueBarrierWithWaitList(queue, 0, Null, Null)) }?;
            pending.wait()?
        }
        Map => queue.map(output, named!(CL_MAP_READ), 0, len)?,
    })
}
