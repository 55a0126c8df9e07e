//! Calls on unified shared memory that must be refused.

use fixtures::Site;
use fixtures::arguments::{UNKNOWN_FLAG, handle, kept, kept_block};
use fixtures::command::table::Row as CommandRow;
use fixtures::command::{Command, Prepared};
use fixtures::devices::context_and_stranger;
use fixtures::errors::{
    self, Arguments, Change, Row, ValidCall, Variants, change, context_rows, enqueue_rows,
    failed_event_row, kernel_rows, row, set, variants,
};
use fixtures::features::TWO_DEVICES;
use fixtures::kernels::kernel;
use fixtures::properties::{PropertyList, constant, number};
use fixtures::usm::{SECTION, UsmType, allocate, capabilities, requirement};
use harness::cl::arg::{Null, Pointer};
use harness::cl::sys::*;
use harness::cl::{self, Host, Info, UsmFunctions, call, named};
use harness::rules::prelude::*;
use harness::{Case, Result, Stop, Test};

use super::commands::{COPY, FILL, MIGRATE};
use super::kernels::with_kernels;

const UNSUPPORTED: Rule = Rule {
    id: "usm.unsupported_type",
    text: "An allocation of a type that the device lacks is refused with CL_INVALID_OPERATION.",
    harm: Harm::InvalidCall,
    ..super::RULE
};

const VALUE: &[cl_int] = &[CL_INVALID_VALUE];

pub fn cases() -> Vec<Case> {
    let mut cases: Vec<Case> = UsmType::ALL.into_iter().flat_map(allocations).collect();
    cases.extend(UsmType::ALL.map(unsupported));
    cases.extend([frees(false), frees(true), arguments(), commands()].into_iter().flatten());
    cases
}

/// The cases `usm.NAME_error.ROW`, of the family `usm.FAMILY_error`.
fn cases_of<C: errors::Call>(
    [family, name]: [&str; 2],
    valid: &ValidCall<C>,
    rows: impl IntoIterator<Item = Row<C>>,
) -> Vec<Case> {
    let rows = rows.into_iter().map(|row| Row { section: Some(SECTION), ..row });
    let cases = valid.cases(&format!("usm.{name}_error"), rows).into_iter();
    cases.map(|case| case.family(format!("usm.{family}_error"))).collect()
}

struct Allocate {
    of: UsmType,
    context: Pointer,
    device: Pointer,
    properties: PropertyList,
    size: usize,
    alignment: cl_uint,
    functions: UsmFunctions,
    made: Option<Pointer>,
}

impl errors::Call for Allocate {
    fn make(&mut self) -> cl::Result<()> {
        let owners = [self.context.clone(), self.device.clone()];
        // SAFETY: the list is null, or ends in a zero.
        let made = unsafe {
            self.of.allocate(&self.functions, owners, &self.properties, self.size, self.alignment)
        }?;
        self.made = Some(made.address());
        Ok(())
    }

    fn after_valid_call(mut self, t: &Test<'_>) -> Result<Option<Self>> {
        let made = self.made.take().expect("the call was made");
        // SAFETY: nothing uses it.
        unsafe { call!(self.functions => clMemFreeINTEL(t.context, made)) }?;
        Ok(Some(self))
    }
}

#[rustfmt::skip]
fn allocations(of: UsmType) -> Vec<Case> {
    let valid = ValidCall::new(of.function(), move |t| {
        let (context, device, functions) = (handle(t.context), handle(t.device), UsmFunctions::of(t.device)?);
        Ok(Allocate { of, context, device, properties: PropertyList::default(), size: 100, alignment: 4, functions, made: None })
    });
    let flags = |bits: cl_bitfield| [constant(named!(CL_MEM_ALLOC_FLAGS_INTEL)), number(bits)];
    let [on_device, on_host] = [CL_MEM_ALLOC_INITIAL_PLACEMENT_DEVICE_INTEL, CL_MEM_ALLOC_INITIAL_PLACEMENT_HOST_INTEL];
    let mut rows = vec![
        Row { name: "odd_alignment", when: "alignment is no power of two", codes: VALUE,
            change: variants(|v| [3, 24].into_iter().try_for_each(|it| v.refuses(it, |call: &mut Allocate| call.alignment = it))),
            ..row() },
        Row { name: "large_alignment", when: "alignment is more than the size of the largest type", codes: VALUE,
            change: change(|_, call: &mut Allocate| call.alignment = 256), ..row() },
        Row { name: "zero_size", when: "size is 0", codes: &[CL_INVALID_BUFFER_SIZE],
            change: change(|_, call: &mut Allocate| call.size = 0), ..row() },
        Row { name: "large_size", when: "size is above CL_DEVICE_MAX_MEM_ALLOC_SIZE", codes: &[CL_INVALID_BUFFER_SIZE],
            change: change(|t, call: &mut Allocate| {
                let most: u64 = t.device.get(named!(CL_DEVICE_MAX_MEM_ALLOC_SIZE))?;
                let lack = || Stop::Skip("the host lacks a size_t that is wide enough".into());
                set(&mut call.size, usize::try_from(most + 1).map_err(|_| lack())?)
            }), ..row() },
        Row { name: "invalid_property", when: "a property has an unknown name or flag, or is given twice",
            codes: &[CL_INVALID_PROPERTY], change: variants(move |v| {
                v.refuses("name", |call: &mut Allocate| call.properties = PropertyList::of([number(0xFED), number(1)]))?;
                v.refuses("flag", |call| call.properties = PropertyList::of(flags(UNKNOWN_FLAG)))?;
                v.refuses("twice", |call| call.properties = PropertyList::of([0, 1].map(|_| flags(CL_MEM_ALLOC_WRITE_COMBINED_INTEL)).concat()))
            }), ..row() },
        Row { name: "placement", when: "the flags ask for a first placement that the allocation cannot have",
            codes: &[CL_INVALID_PROPERTY], change: variants(move |v| {
                let all = [("both", on_device | on_host), ("device", on_device), ("host", on_host)];
                all[..if of == UsmType::Shared { 1 } else { 3 }].iter().try_for_each(|(name, bits)| {
                    v.refuses(name, |call: &mut Allocate| call.properties = PropertyList::of(flags(*bits)))
                })
            }), ..row() },
    ];
    rows.extend(context_rows(|call: &mut Allocate| &mut call.context));
    rows.extend((of == UsmType::Device).then(|| Row { name: "null_device", when: "device is NULL",
        codes: &[CL_INVALID_DEVICE], change: change(|_, call: &mut Allocate| call.device = Pointer::null()), ..row() }));
    rows.extend((of != UsmType::Host).then(|| Row { name: "foreign_device", when: "device is not of the context",
        codes: &[CL_INVALID_DEVICE], requires: &[TWO_DEVICES], change: change(foreign_device), ..row() }));
    let cases = cases_of(["allocate", &format!("{}_allocate", of.name())], &valid, rows);
    cases.into_iter().map(|case| case.requires([requirement(of)])).collect()
}

/// No row, since no such call is valid on this device.
fn unsupported(of: UsmType) -> Case {
    let body = move |t: &Test<'_>| {
        if t.device.has_bits(capabilities(of), CL_UNIFIED_SHARED_MEMORY_ACCESS_INTEL)? {
            return Err(Stop::Skip(format!("the device has {} allocations", of.name())));
        }
        let site = Site::of(t)?;
        // SAFETY: its bytes are never touched.
        let make = || unsafe { allocate::<u8>(&site, of, 100) };
        t.expect_error(of.function(), &[CL_INVALID_OPERATION], make)
    };
    Case::new(format!("usm.{}_allocate_error.unsupported", of.name()), UNSUPPORTED, body)
        .about("Asks for a type of allocation that the device lacks.")
        .family("usm.allocate_error")
        .provokes(of.function(), CL_INVALID_OPERATION)
}

fn foreign_device(t: &Test<'_>, call: &mut Allocate) -> Result {
    (call.context, call.device) = context_and_stranger(t)?;
    Ok(())
}

#[rustfmt::skip]
fn frees(blocks: bool) -> Vec<Case> {
    type Free = Arguments<[Pointer; 2]>;
    let (name, function) = if blocks { ("blocking_free", "clMemBlockingFreeINTEL") } else { ("free", "clMemFreeINTEL") };
    let valid = ValidCall::new(function, move |t| {
        let (table, owners) = (UsmFunctions::of(t.device)?, [handle(t.context), handle(t.device)]);
        // SAFETY: there are no properties. It is leaked unless the call frees it, and nothing uses it.
        unsafe {
            let made = UsmType::Device.allocate(&table, owners, Null, 100, 0)?;
            Free::new([handle(t.context), made.address()], move |[context, pointer]| match blocks {
                true => call!(table => clMemBlockingFreeINTEL(context.clone(), pointer.clone())),
                false => call!(table => clMemFreeINTEL(context.clone(), pointer.clone())),
            })
        }
    });
    let rows = [
        Row { name: "inner_pointer", when: "ptr lies inside an allocation", codes: VALUE,
            change: change(|_, call: &mut Free| call[1] = call[1].offset(8)), ..row() },
        Row { name: "host_pointer", when: "ptr is of the system's allocator", codes: VALUE,
            change: change(|t, call: &mut Free| call[1] = kept_block(t, Host::<u8>::new(64))), ..row() },
    ];
    cases_of(["free", name], &valid, rows.into_iter().chain(context_rows(|call: &mut Free| &mut call[0])))
}

#[rustfmt::skip]
fn arguments() -> Vec<Case> {
    type Set = Arguments<(Pointer, cl_uint)>;
    let valid = ValidCall::new("clSetKernelArgMemPointerINTEL", |t| {
        // SAFETY: its bytes are never touched.
        let block: Host<u8> = unsafe { allocate(&Site::of(t)?, UsmType::Device, 64) }?;
        let (table, pointer) = (UsmFunctions::of(t.device)?, kept_block(t, block));
        // SAFETY: the driver only keeps the pointer.
        Set::new((kept(t, kernel(t, "add")?), 1), move |it| unsafe {
            call!(table => clSetKernelArgMemPointerINTEL(it.0.clone(), it.1, pointer.cast()))
        })
    });
    let index = Row { name: "index", when: "arg_index is past the last", codes: &[CL_INVALID_ARG_INDEX],
        change: variants(|v| [2, cl_uint::MAX].into_iter().try_for_each(|it| v.refuses(it, |call: &mut Set| call.1 = it))),
        ..row() };
    let rows = kernel_rows(|call: &mut Set| &mut call.0).into_iter().chain([index]);
    cases_of(["argument", "argument"], &valid, rows).into_iter().map(with_kernels).collect()
}

fn with(edit: fn(&mut Command)) -> Change<Prepared> {
    change(move |_, prepared: &mut Prepared| edit(&mut prepared.command))
}

#[rustfmt::skip]
fn commands() -> Vec<Case> {
    let null_dst = Row { name: "null_dst", when: "dst_ptr is NULL", codes: VALUE,
        change: with(|c| c.dst.memory = Pointer::null()), ..row() };
    let copy = vec![
        null_dst.clone(),
        Row { name: "null_src", when: "src_ptr is NULL", codes: VALUE,
            change: with(|c| c.src.memory = Pointer::null()), ..row() },
        Row { name: "overlap", when: "the two ranges overlap", codes: &[CL_MEM_COPY_OVERLAP],
            change: variants(overlaps), ..row() },
    ];
    let fill = vec![
        null_dst,
        Row { name: "misaligned_dst", when: "dst_ptr is not aligned to pattern_size", codes: VALUE,
            change: with(|c| c.dst.origin[0] = 2), ..row() },
        Row { name: "null_pattern", when: "pattern is NULL", codes: VALUE, change: with(|c| c.pattern = None), ..row() },
        Row { name: "odd_pattern", when: "pattern_size is 3", codes: VALUE,
            change: with(|c| (c.pattern_size, c.region[0]) = (3, 96)), ..row() },
        Row { name: "empty_pattern", when: "pattern_size is 0", codes: VALUE, change: with(|c| c.pattern_size = 0), ..row() },
        Row { name: "long_pattern", when: "pattern_size is 256", codes: VALUE,
            change: with(|c| { c.set_pattern(&[1; 256]); c.region[0] = 512 }), ..row() },
        Row { name: "partial_pattern", when: "size is no multiple of pattern_size", codes: VALUE,
            change: with(|c| c.region[0] = 6), ..row() },
    ];
    let migrate = vec![
        Row { name: "unknown_flag", when: "flags has an unknown bit", codes: VALUE,
            change: with(|c| c.flags |= UNKNOWN_FLAG), ..row() },
    ];
    let each = |(command, rows): (&'static CommandRow, Vec<Row<Prepared>>)| {
        let valid = ValidCall::new(command.kind.function(), move |t| command.prepare(t));
        let cases = cases_of(["command", command.name], &valid, rows.into_iter().chain(enqueue_rows(&[])));
        cases.into_iter().map(move |case| case.requires(command.requirements()))
    };
    let mut cases: Vec<Case> = [(COPY, copy), (FILL, fill), (MIGRATE, migrate)].into_iter().flat_map(each).collect();
    let blocking = ValidCall::new(COPY.kind.function(), |t| {
        let mut prepared = COPY.prepare_in(t, &Site::apart(t)?)?;
        prepared.command.blocking = true;
        Ok(prepared)
    });
    cases.extend(cases_of(["command", COPY.name], &blocking, [failed_event_row()]));
    cases
}

fn overlaps(v: &Variants<'_, Prepared>) -> Result {
    [(0, 0), (0, 99), (99, 0)].into_iter().try_for_each(|(src, dst)| {
        v.refuses(format_args!("src{src}-dst{dst}"), |Prepared { command, .. }| {
            (command.src.memory, command.region[0]) = (command.dst.memory.clone(), 100);
            (command.src.origin[0], command.dst.origin[0]) = (src, dst);
        })
    })
}
