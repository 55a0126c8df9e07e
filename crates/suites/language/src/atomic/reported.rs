//! What the device's queries report, used without asking the compiler. The other cases leave out
//! whatever lacks its feature of OpenCL C.

use fixtures::features::V3_0;
use harness::cl::sys::*;
use harness::cl::{Info, named};
use harness::oracle::Allowed;
use harness::rules::prelude::*;
use harness::{Case, Language, Requirement, Result, Source, Test};

use super::forms::{Form, Order, Scope};
use super::range;
use super::subjects::{all_tests, claiming};

const USABLE: Rule = Rule {
    id: "atomic.reported_is_usable",
    text: "An atomic function works with each order, scope and address space that the device's \
           queries report.",
    section: api("CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const PLAINEST: &str = "1u, memory_order_relaxed, memory_scope_work_group";

pub fn cases() -> Vec<Case> {
    let case = Case::new("atomic.reported", USABLE, |t| {
        t.variant("forms", || forms(t))?;
        t.variant("spaces", || spaces(t))
    })
    .about("Adds to a counter in each order, scope and address space that the device reports.")
    .requires([V3_0, Requirement::Compiler]);
    let in_svm = |case: Case, test| case.khronos(format!("test_c11_atomics:svm_atomic_{test}"));
    vec![all_tests().into_iter().fold(claiming(case, all_tests()), in_svm)]
}

fn forms(t: &Test<'_>) -> Result {
    let reported: cl_bitfield = t.device.get(named!(CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES))?;
    let is_reported = |form: &Form| {
        let order = match form.order {
            Order::Relaxed => 0,
            Order::SeqCst => CL_DEVICE_ATOMIC_ORDER_SEQ_CST,
            _ => CL_DEVICE_ATOMIC_ORDER_ACQ_REL,
        };
        let scope = match form.scope {
            Scope::SubGroup => return false,
            Scope::WorkGroup => 0,
            Scope::Device => CL_DEVICE_ATOMIC_SCOPE_DEVICE,
            Scope::AllSvmDevices | Scope::AllDevices => CL_DEVICE_ATOMIC_SCOPE_ALL_DEVICES,
        };
        reported & (order | scope) == order | scope
    };
    let orders = [Order::Relaxed, Order::AcqRel, Order::SeqCst].map(|order| (order, None));
    let forms = Form::all(&orders).into_iter().filter(is_reported);
    count(t, "", forms.map(|form| form.call("atomic_fetch_add", "count, 1u")).collect())
}

fn spaces(t: &Test<'_>) -> Result {
    let add = |pointer: &str| format!("atomic_fetch_add_explicit({pointer}, {PLAINEST})");
    let (mut variable, mut calls) = ("", vec![add("count")]);
    if t.device.is_nonzero::<cl_bool>(named!(CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT))? {
        calls.push(add("(atomic_uint *)count"));
    }
    if t.device.get::<usize>(named!(CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE))? > 0 {
        variable = "global atomic_uint variable;";
        calls.push(format!("{}, {}", add("&variable"), add("count")));
    }
    count(t, variable, calls)
}

/// Each of `calls` adds 1 to `count`.
fn count(t: &Test<'_>, file_scope: &str, calls: Vec<String>) -> Result {
    let body: String = calls.iter().map(|call| format!("    {call};\n")).collect();
    let text = format!("{file_scope}\nkernel void add(global atomic_uint *count) {{\n{body}}}");
    let source = Source::new(text).language(Language::C20);
    let kernel = t.must_accept(&USABLE, || t.program_of(t.context, &source))?.kernel(c"add")?;
    let count = t.input(&[0u32])?;
    t.launch(&kernel, &range(1, 1), &[&count])?;
    t.expect("the number of additions", &t.read(&count)?, Allowed::exactly(calls.len() as u32))
}
