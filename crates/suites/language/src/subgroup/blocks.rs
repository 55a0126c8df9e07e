//! Intel's block reads and writes, by which a whole sub-group moves a block of a buffer or image.
//!
//! Each sub-group gets a block of its own in a memory of random bytes. After a write, all of that
//! memory is compared.

use std::cell::Cell;

use fixtures::features;
use harness::cl::sys::*;
use harness::cl::{Host, ImageFormat, Kernel, Mem, NdRange, Rows, named, trace};
use harness::oracle::{Allowed, Scalar, Type, with_scalar};
use harness::rules::prelude::*;
use harness::{Buffer, Case, Requirement, Result, Rng, Stop, Test, Value};

use super::layout::{self, Layout, Reports, items};
use super::{case_with, intel, intel_source};
use crate::common::shapes::Limits;
use crate::common::{Line, here};

const IN_BUFFERS: Rule = Rule {
    id: "subgroup.intel_block_of_buffer",
    text: "In a block read or write of a buffer, component n of a work-item is the element at its \
           sub-group local ID plus n times the greatest sub-group size, and no other is touched.",
    section: intel::section("Sub-group Read and Write Functions"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Not,
};

const IN_IMAGES: Rule = Rule {
    id: "subgroup.intel_block_of_image",
    text: "A block read or write of an image moves unconverted bytes from a byte coordinate on, a \
           row for each component; beyond an image of 4-byte elements, uints are read from the \
           edge and are not written.",
    ..IN_BUFFERS
};

const LONG: Requirement = Requirement::Extension("cl_intel_subgroups_long");

features! {
    UI "cl_intel_subgroups_char, _short or _long"
        |d, _| Ok(intel::CHAR.is_met_by(d)? || intel::SHORT.is_met_by(d)? || LONG.is_met_by(d)?);
    US16 "cl_intel_subgroups_short 1.1"
        |d, _| Ok(d.extension_revision("cl_intel_subgroups_short")? >= Some([1, 1, 0]));
}

/// The built-ins that share a suffix.
#[derive(Clone, Copy)]
struct Row {
    name: &'static str,
    suffix: &'static str,
    of: Type,
    widths: &'static [usize],
    requires: Option<Requirement>,
    line: Line,
}

#[track_caller]
const fn row(name: &'static str, suffix: &'static str, of: Type) -> Row {
    Row { name, suffix, of, widths: &[1, 2, 4, 8], requires: None, line: here() }
}

const ROWS: [Row; 6] = [
    row("uint", "", Type::Uint),
    Row { requires: Some(UI), ..row("ui", "_ui", Type::Uint) },
    Row { requires: Some(intel::SHORT), ..row("us", "_us", Type::Ushort) },
    Row { requires: Some(US16), widths: &[16], ..row("us16", "_us", Type::Ushort) },
    Row { requires: Some(intel::CHAR), widths: &[1, 2, 4, 8, 16], ..row("uc", "_uc", Type::Uchar) },
    Row { requires: Some(LONG), ..row("ul", "_ul", Type::Ulong) },
];

/// For each dimension: the side of a group, the whole groups, and no partial one. A shape that
/// gives a partial sub-group is passed over, since the calls are undefined there.
const SHAPES: [&[(usize, usize, usize)]; 4] =
    [&[(128, 1, 0)], &[(32, 3, 0)], &[(16, 1, 0), (2, 2, 0)], &[(8, 2, 0)]];

/// How far along its row a block may start, in bytes.
const SLACK: usize = 64;

#[derive(Clone, Copy)]
struct Access {
    row: Row,
    is_write: bool,
    is_image: bool,
    /// Whether the blocks reach beyond the image.
    crosses_edges: bool,
}

/// A kind of memory, and where in it the blocks start.
#[derive(Clone, Copy)]
struct Placement {
    name: &'static str,
    /// With the bytes of an element; `None` for a buffer.
    format: Option<(ImageFormat, usize)>,
    /// In bytes.
    alignment: usize,
}

impl Access {
    fn verb(self) -> &'static str {
        if self.is_write { "write" } else { "read" }
    }

    fn builtin(self, width: usize) -> String {
        let width = if width == 1 { String::new() } else { width.to_string() };
        format!("intel_sub_group_block_{}{}{width}", self.verb(), self.row.suffix)
    }

    /// The kernel, in which a uniform argument selects the width.
    fn text(self) -> String {
        let (memory, place) = match (self.is_image, self.is_write) {
            (false, _) => ("global T *memory", "memory + start.x / sizeof(T)"),
            (true, false) => ("read_only image2d_t memory", "memory, start"),
            (true, true) => ("write_only image2d_t memory", "memory, start"),
        };
        let case = |&width: &usize| {
            let builtin = self.builtin(width);
            let call = match (self.is_write, width) {
                (false, 1) => format!("values[item] = {builtin}({place})"),
                (false, n) => format!("vstore{n}({builtin}({place}), item, values)"),
                (true, 1) => format!("{builtin}({place}, values[item])"),
                (true, n) => format!("{builtin}({place}, vload{n}(item, values))"),
            };
            format!("    case {width}: {call}; break;\n")
        };
        format!(
            "kernel void OWN(blocks)(global uint *places, uint width, global const int2 *starts,
                        {memory}, global T *values) {{
    REPORT_PLACE; REPORT_MAX;
    int2 start = starts[item];
    switch (width) {{
{}    }}
}}",
            self.row.widths.iter().map(case).collect::<String>()
        )
    }

    fn flags(self) -> harness::cl::arg::Named<cl_mem_flags> {
        if self.is_write { named!(CL_MEM_WRITE_ONLY) } else { named!(CL_MEM_READ_ONLY) }
    }

    /// With the least alignments that the text allows.
    fn placements(self, t: &Test<'_>) -> Result<Vec<Placement>> {
        let size = self.row.of.bytes();
        let buffer = Placement { name: "buffer", format: None, alignment: 16 };
        if !self.is_image {
            let alignment = if self.is_write { 16 } else { size.max(4) };
            return Ok(vec![Placement { alignment, ..buffer }]);
        }
        let rgba = ImageFormat { order: named!(CL_RGBA), data_type: named!(CL_UNORM_INT8) };
        let red = ImageFormat { order: named!(CL_R), data_type: named!(CL_UNSIGNED_INT8) };
        let rgba = Placement { name: "rgba8", format: Some((rgba, 4)), alignment: 4 };
        let mut all = vec![rgba];
        if self.crosses_edges {
            return Ok(all);
        }
        let kind = named!(CL_MEM_OBJECT_IMAGE2D);
        let formats = trace::unless_at_fault(|| t.context.image_formats(self.flags(), kind))?;
        if formats.contains(&red.values()) {
            all.push(Placement { name: "r8", format: Some((red, 1)), ..rgba });
        }
        if !self.is_write {
            all.push(Placement { name: "any_byte", alignment: 1, ..rgba });
        }
        Ok(all)
    }

    fn case(self) -> Case {
        let Access { row, is_image, crosses_edges, .. } = self;
        let (memory, rule) = if is_image { ("image", IN_IMAGES) } else { ("buffer", IN_BUFFERS) };
        let (edges, place) =
            if crosses_edges { ("_edges", "across the edges of") } else { ("", "in") };
        let name = format!("intel_block_{}.{memory}{edges}.{}", self.verb(), row.name);
        let source = intel_source(move || self.text()).define("T", row.of.name());
        let run = with_scalar!(row.of, T => run::<T> as fn(&Test<'_>, Access) -> Result);
        let builtins: Vec<String> = row.widths.iter().map(|width| self.builtin(*width)).collect();
        case_with(intel::SUB_GROUPS, &name, rule, move |t| run(t, self))
            .about(format!(
                "Calls {} {place} {memory}s, with whole sub-groups.",
                builtins.join(", ")
            ))
            .declared_at(row.line)
            .family(format!("subgroup.intel_block_{memory}"))
            .requires(row.requires)
            .requires(Requirement::of_type_named(row.of.name()))
            .requires(is_image.then_some(Requirement::Images))
            .program(source)
    }
}

pub fn cases() -> Vec<Case> {
    let mut cases = Vec::new();
    for (is_image, is_write) in [(false, false), (false, true), (true, false), (true, true)] {
        let inside = |row: Row| Access { row, is_write, is_image, crosses_edges: false };
        cases.extend(ROWS.map(|row| inside(row).case()));
        // The text does not say which part of the edge a narrower or wider type would get.
        cases.extend(is_image.then(|| Access { crosses_edges: true, ..inside(ROWS[0]) }.case()));
    }
    cases
}

fn run<T: Scalar>(t: &Test<'_>, access: Access) -> Result {
    let kernel = t.kernel("blocks")?;
    let (limits, placements) = (Limits::of(t, &kernel)?, access.placements(t)?);
    let has_whole_sub_groups = Cell::new(false);
    for range in SHAPES.iter().filter_map(|shape| limits.fit(shape)) {
        for &placement in &placements {
            for &width in access.row.widths {
                let name = format!("{}-width{width}-{range}", placement.name);
                let trial = Trial { t, access, placement, width };
                layout::variant(t, name, (&limits, &range), || {
                    trial.run::<T>(&kernel, &range, &has_whole_sub_groups)
                })?;
            }
        }
    }
    if has_whole_sub_groups.get() || t.wanted_variant().is_some() {
        return Ok(());
    }
    Err(Stop::Warn("no launch had only whole sub-groups, so no block was moved".into()))
}

/// A buffer is one long row.
enum Memory {
    Buffer(Buffer<u8>),
    Image(Mem, Rows),
}

impl Memory {
    fn object(&self) -> &Mem {
        match self {
            Memory::Buffer(buffer) => &buffer.memory,
            Memory::Image(image, _) => image,
        }
    }

    fn read(&self, t: &Test<'_>) -> Result<Host<u8>> {
        match self {
            Memory::Buffer(buffer) => t.read(buffer),
            // SAFETY: the image was made for these rows.
            Memory::Image(image, rows) => Ok(unsafe { t.queue.read_image(image, *rows) }?),
        }
    }
}

/// Where the blocks of one launch lie.
struct Plan {
    row_bytes: usize,
    height: usize,
    /// The byte coordinate that each work-item passes, by linear global ID.
    starts: Vec<[i32; 2]>,
}

/// One launch of one built-in.
#[derive(Clone, Copy)]
struct Trial<'a> {
    t: &'a Test<'a>,
    access: Access,
    placement: Placement,
    width: usize,
}

impl Trial<'_> {
    fn memory(self, bytes: &[u8], row_bytes: usize) -> Result<Memory> {
        let t = self.t;
        let Some((format, pixel_bytes)) = self.placement.format else {
            return Ok(Memory::Buffer(t.input(bytes)?));
        };
        let size = [row_bytes / pixel_bytes, bytes.len() / row_bytes, 1];
        let kind = named!(CL_MEM_OBJECT_IMAGE2D);
        let image = t.context.image(self.access.flags(), kind, format, size)?;
        let rows = Rows { pixel_bytes, size };
        // SAFETY: the image was made for these rows.
        unsafe { t.queue.write_image(&image, rows, &Host::of(bytes)) }?;
        Ok(Memory::Image(image, rows))
    }

    fn plan(self, layout: &Layout<'_>, rng: &mut Rng) -> Plan {
        let Trial { access: Access { is_image, crosses_edges, row, .. }, placement, width, .. } =
            self;
        let count = layout.sub_groups.len();
        let block_bytes = layout.max * row.of.bytes() * if is_image { 1 } else { width };
        let room = (block_bytes + SLACK).next_multiple_of(16);
        let (row_bytes, height) = match (is_image, crosses_edges) {
            (false, _) => (count * room, 1),
            (true, false) => (room, count * width + 2),
            // The first block starts above the image, and the last ends below it.
            (true, true) => (room, (count * width).max(3) - 2),
        };
        let mut starts = vec![[0; 2]; count * layout.max];
        for (index, sub_group) in layout.sub_groups.iter().enumerate() {
            // The first block has no more than the least alignment.
            let steps = if index == 0 { 1 } else { rng.usize(..SLACK / placement.alignment) };
            let (x, y) = ((steps * placement.alignment) as i32, (index * width) as i32);
            let start = match (is_image, crosses_edges) {
                (false, _) => [(index * room) as i32 + x, 0],
                (true, false) => [x, y + 1],
                (true, true) if index % 2 == 0 => [-8, y - 1],
                (true, true) => [(room - block_bytes) as i32 + 8, y - 1],
            };
            sub_group.items.iter().for_each(|item| starts[*item] = start);
        }
        Plan { row_bytes, height, starts }
    }

    /// The offset in memory of value number `index`; `None` for a write that is dropped.
    fn offset(self, layout: &Layout<'_>, plan: &Plan, index: usize) -> Option<usize> {
        let (item, component) = (index / self.width, index % self.width);
        let ([x, y], lane) = (plan.starts[item], layout.find(item).1);
        let (along, down) = match self.access.is_image {
            true => (lane, component),
            false => (lane + component * layout.max, 0),
        };
        let size = self.access.row.of.bytes();
        let (x, y) = (x + (along * size) as i32, y + down as i32);
        let inside =
            (x.clamp(0, (plan.row_bytes - size) as i32), y.clamp(0, plan.height as i32 - 1));
        (inside == (x, y) || !self.access.is_write)
            .then(|| inside.1 as usize * plan.row_bytes + inside.0 as usize)
    }

    fn run<T: Scalar>(self, kernel: &Kernel, range: &NdRange, is_whole: &Cell<bool>) -> Result {
        let (t, rng, size) = (self.t, &mut self.t.rng(0), size_of::<T>());
        let (starts, values) =
            (t.output::<[i32; 2]>(items(range))?, t.output::<T>(items(range) * self.width)?);
        let unused = self.memory(&[0; 16], 16)?;
        let no_call = [&Value(0u32) as _, &starts as _, unused.object() as _, &values as _];
        let layout = Layout::learn(t, kernel, range, Reports::IdsAndMax, &no_call)?;
        if layout.sub_groups.iter().any(|sub_group| sub_group.items.len() != layout.max) {
            return Ok(());
        }
        is_whole.set(true);

        let plan = self.plan(&layout, rng);
        let mut bytes: Vec<u8> = (0..plan.row_bytes * plan.height).map(|_| rng.u8(..)).collect();
        let memory = self.memory(&bytes, plan.row_bytes)?;
        let written: Vec<u8> = (0..values.bytes()).map(|_| rng.u8(..)).collect();
        if self.access.is_write {
            t.queue.write(&values.memory, 0, &written)?;
        }
        t.queue.write(&starts.memory, 0, &plan.starts)?;
        layout.launch(&[&Value(self.width as u32), &starts, memory.object(), &values])?;

        let builtin = self.access.builtin(self.width);
        let offsets: Vec<Option<usize>> =
            (0..values.len).map(|index| self.offset(&layout, &plan, index)).collect();
        let describe = |index: usize| {
            let (item, component) = (index / self.width, index % self.width);
            let (start, place) = (plan.starts[item], layout.describe(item));
            format!("component {component} of the block at byte {start:?}, at {place}")
        };
        let checked = if self.access.is_write {
            let mut writers: Vec<Option<usize>> = vec![None; bytes.len()];
            for (index, offset) in offsets.iter().enumerate() {
                let Some(offset) = *offset else { continue };
                bytes[offset..][..size].copy_from_slice(&written[index * size..][..size]);
                writers[offset..][..size].fill(Some(index));
            }
            t.expect_each(
                format_args!("the bytes in memory after {builtin}"),
                &memory.read(t)?,
                |at| Some(Allowed::exactly(bytes[at])),
                |at| {
                    let whose = writers[at].map_or("in no block".into(), describe);
                    format!("byte {} of row {}, {whose}", at % plan.row_bytes, at / plan.row_bytes)
                },
            )
        } else {
            let value = |at: usize| bytemuck::pod_read_unaligned::<T>(&bytes[at..][..size]);
            let allowed = |index: usize| offsets[index].map(value).map(Allowed::exactly);
            t.expect_each(&builtin, &t.read(&values)?, allowed, describe)
        };
        checked.map_err(|stop| stop.amended(|check| check.call = Some(builtin.clone())))
    }
}
