//! Queries that must be refused.

use fixtures::arguments::buffer_as_wrong_kind;
use fixtures::errors::{
    Call, ValidCall, Variants, change, error_case, handle_rows, row, set, variants,
};
use fixtures::features::V2_0;
use harness::cl::arg::{Named, Pointer};
use harness::cl::sys::*;
use harness::cl::{self, Host, POISON, Version, named};
use harness::rules::general::STATE_UNCHANGED;
use harness::rules::prelude::*;
use harness::{Case, Result, Test};

use super::asking::each_query;
use super::kinds::{BUILD, KINDS, PROGRAM, QUEUE};
use super::objects::{self, Object};
use super::table::{Kind, Make, Query, Request, constant};

/// The text of 2.2 lists no such error, and later ones also let both answers be `CL_FALSE`.
const UNBUILT_IN_2_2: Rule = Rule {
    id: "program.query_error.unbuilt.scope_globals",
    text: "Asking an unbuilt program whether it has constructors or destructors gives \
           CL_INVALID_PROGRAM_EXECUTABLE.",
    section: api("clGetProgramInfo"),
    binds: Binds::Never,
    harm: Harm::InvalidCall,
    khronos: Khronos::Not,
};

const ROOM: usize = 4096;

/// When it is valid, it asks the first query of its kind.
struct GetInfo {
    kind: &'static Kind,
    request: Request,
    room: Host<u8>,
    other_code: Option<cl_int>,
    object: Object,
}

impl GetInfo {
    fn new(kind: &'static Kind, object: Object) -> GetInfo {
        let (mut room, request) = (Host::new(ROOM), object.request(kind.queries[0].name));
        let request = Request { size: constant(ROOM), value: room.pointer(), ..request };
        GetInfo { kind, request, room, other_code: None, object }
    }
}

impl Call for GetInfo {
    fn make(&mut self) -> cl::Result<()> {
        (self.kind.function.call)(self.request.clone())
    }

    fn after_valid_call(self, _: &Test<'_>) -> Result<Option<Self>> {
        Ok(Some(GetInfo::new(self.kind, self.object)))
    }

    fn other_codes(&self) -> Vec<cl_int> {
        self.other_code.into_iter().collect()
    }

    fn expect_unchanged(&mut self, t: &Test<'_>) -> Result {
        if self.room.values().iter().any(|byte| *byte != POISON) {
            let function = self.kind.function.name;
            t.broke(
                &STATE_UNCHANGED,
                format_args!("{function} is refused, but writes param_value"),
            );
        }
        t.check_host_guards(&self.room)
    }
}

type Row = fixtures::errors::Row<GetInfo>;

#[rustfmt::skip]
pub fn cases() -> Vec<Case> {
    let mut cases: Vec<Case> = Vec::new();
    for kind in KINDS {
        let [null, mut wrong_kind] = handle_rows(["null_handle", "wrong_kind"], "the object",
            kind.invalid, |call: &mut GetInfo| &mut call.request.object);
        if [CL_IMAGE_FORMAT, CL_PIPE_PACKET_SIZE].contains(&kind.queries[0].name.value) {
            // A buffer is the kind that is most easily taken for these.
            wrong_kind.change = change(|t, call: &mut GetInfo| {
                set(&mut call.request.object, buffer_as_wrong_kind(t)?)
            });
        }
        let unknown = Row { name: "unknown_name", when: "param_name is no query of this function",
            codes: &[CL_INVALID_VALUE], khronos: khronos_of_errors(kind),
            change: variants(move |v| unknown_name(v, kind)), ..row() };
        cases.extend([short_buffer_case(kind), case(kind, kind.make, unknown)]);
        cases.push(case(kind, kind.make, wrong_kind));
        // What a null platform gets is left to the implementation.
        if kind.invalid != [CL_INVALID_PLATFORM] {
            cases.push(case(kind, kind.make, Row { khronos: khronos_of_errors(kind), ..null }));
        }
    }
    let of_device = handle_rows(["null_device", "device_of_wrong_kind"], "device",
        &[CL_INVALID_DEVICE], |call: &mut GetInfo| &mut call.request.device);
    cases.extend(of_device.map(|row| case(&BUILD, BUILD.make, row)));
    let unbuilt = Row { name: "unbuilt", when: "it is asked for kernels before a build",
        codes: &[CL_INVALID_PROGRAM_EXECUTABLE], change: variants(unbuilt), ..row() };
    let host_queue = Row { name: "size_of_host_queue", when: "a host queue is asked its size",
        codes: &[CL_INVALID_COMMAND_QUEUE], requires: &[V2_0],
        khronos: Khronos::Also, khronos_code: Some(CL_INVALID_COMMAND_QUEUE),
        claims: &["test_api:consistency_device_enqueue"],
        change: change(|t, call: &mut GetInfo| {
            call.request.name = named!(CL_QUEUE_SIZE);
            // Before 3.0, only the error for an unsupported param_name covers it.
            call.other_code = (t.version < Version(3, 0)).then_some(CL_INVALID_VALUE);
        }), ..row() };
    cases.push(case(&PROGRAM, objects::unbuilt_program, unbuilt).also([UNBUILT_IN_2_2]));
    cases.push(case(&QUEUE, QUEUE.make, host_queue));
    cases
}

fn khronos_of_errors(kind: &Kind) -> Khronos {
    if kind.error_claims.is_empty() { Khronos::Not } else { Khronos::Also }
}

fn of_kind(kind: &Kind, case: Case) -> Case {
    let case = case.requires(kind.requires.iter().copied());
    kind.error_claims.iter().fold(case, |case, test| case.khronos(*test))
}

fn case(kind: &'static Kind, make: Make, row: Row) -> Case {
    let valid = ValidCall::new(kind.function.name, move |t| Ok(GetInfo::new(kind, make(t)?)));
    let section = Some(Kind::section(kind.function.name));
    let row = Row { name: format!("{}{}", kind.label, row.name).leak(), section, ..row };
    of_kind(kind, error_case(&format!("{}.query_error", kind.group), vec![valid], row))
}

fn unknown_name(v: &Variants<'_, GetInfo>, kind: &Kind) -> Result {
    let foreign: Named<cl_uint> = match kind.invalid {
        [CL_INVALID_SAMPLER] => named!(CL_KERNEL_NUM_ARGS),
        _ => named!(CL_SAMPLER_FILTER_MODE),
    };
    for (word, name) in [("zero", named!(0)), ("ones", named!(0xFFFFFFFF)), ("foreign", foreign)] {
        v.refuses(word, |call| call.request.name = name)?;
        v.refuses(format_args!("{word}-no_buffer"), |call| {
            let (size, value) = (constant(0), Pointer::null());
            call.request = Request { name, size, value, ..call.request.clone() };
        })?;
    }
    Ok(())
}

fn unbuilt(v: &Variants<'_, GetInfo>) -> Result {
    v.refuses("num_kernels", |call| call.request.name = named!(CL_PROGRAM_NUM_KERNELS))?;
    v.refuses("kernel_names", |call| call.request.name = named!(CL_PROGRAM_KERNEL_NAMES))?;
    if v.t.version != Version(2, 2) {
        return Ok(());
    }
    let ctors = named!(CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT);
    let dtors = named!(CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT);
    v.t.under(&UNBUILT_IN_2_2, || {
        v.refuses("ctors_present", |call| call.request.name = ctors)?;
        v.refuses("dtors_present", |call| call.request.name = dtors)
    })
}

/// It is no row, since its valid calls are those of every query.
fn short_buffer_case(kind: &'static Kind) -> Case {
    let (family, function) = (format!("{}.query_error", kind.group), kind.function.name);
    let name = format!("{family}.{}short_buffer", kind.label);
    let text = format!(
        "{function} gives CL_INVALID_VALUE when param_value_size is less than the size of the \
         answer, and writes nothing past that size."
    );
    let rule = Rule {
        id: name.clone().leak(),
        text: text.leak(),
        section: Kind::section(function),
        binds: Binds::Always,
        harm: Harm::InvalidCall,
        khronos: khronos_of_errors(kind),
    };
    let body = move |t: &Test<'_>| {
        each_query(t, kind, |query, object, size| short(t, kind, query, object, size.values()[0]))
    };
    let case = Case::new(name, rule, body)
        .about(format!("Asks {function} each query with one byte too few, and with none."))
        .call(function)
        .family(family)
        .provokes(function, CL_INVALID_VALUE);
    of_kind(kind, case)
}

/// Nothing forbids a driver to fill the part of the buffer that it was given.
fn short(t: &Test<'_>, kind: &Kind, query: &Query, object: &Object, bytes: usize) -> Result {
    for given in bytes.checked_sub(1).into_iter().flat_map(|short| [short, 0]) {
        let mut room = object.room(query, bytes);
        let before: Vec<u8> = room.values()[given..].to_vec();
        let request = object.request(query.name);
        let request = Request { size: constant(given), value: room.pointer(), ..request };
        let what = format!("{} with {given} of its {bytes} bytes", query.name.name);
        t.expect_error(&what, &[CL_INVALID_VALUE], || (kind.function.call)(request))?;
        let past = room.view().slice(given..bytes);
        t.expect_equal(format_args!("the bytes past the buffer of {what}"), past, &before)?;
        t.check_host_guards(&room)?;
    }
    Ok(())
}
