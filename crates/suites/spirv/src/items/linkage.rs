//! Modules that are compiled apart and linked.

use fixtures::query::expect_answer;
use harness::cl::arg::{Handles, Null};
use harness::cl::sys::*;
use harness::cl::{Host, Info, Program, call, create, named};
use harness::oracle::Allowed;
use harness::rules::prelude::*;
use harness::{Case, Requirement, Result, Test};
use rspirv::spirv::{FunctionControl, LinkageType, Op, StorageClass, Word};

use super::Items;
use super::functions::{FLOAT, call_twice, called_twice, callee};
use crate::Claims;
use crate::builder::{Builder, Custom, UINT, Value, operands};
use crate::needs::Needs;

const IMPORT: Rule = Rule {
    id: "spirv.import",
    text: "After linking, an OpFunction with the linkage type Import is the one that another \
           module exports by that name.",
    section: spirv_env("required-capabilities"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const LINK_ONCE: Rule = Rule {
    id: "spirv.link_once",
    text: "Modules link if several define an OpFunction as LinkOnceODR, and all of them and any \
           that import it can call it.",
    section: spirv_env("opencl_extensions"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const OPAQUE: Rule = Rule {
    id: "spirv.opaque",
    text: "A pointer to an OpTypeOpaque passes unchanged through a kernel argument and a call.",
    section: spirv_env("required-capabilities"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Not,
};

const COMPILED_OBJECT: Rule = Rule {
    id: "spirv.compiled_object",
    text: "After clCompileProgram, a program from a module has the binary type of a compiled \
           object.",
    section: api("CL_PROGRAM_BINARY_TYPE"),
    binds: Binds::Always,
    harm: Harm::Detail,
    khronos: Khronos::Not,
};

pub fn cases() -> Vec<Case> {
    let cases = [
        imported(),
        link_once("in_both", shared),
        link_once("imported", |m| import(m, "shared", FunctionControl::NONE)),
        opaque(),
    ];
    cases.map(|case| case.also([COMPILED_OBJECT])).into()
}

fn link(t: &Test<'_>) -> Result<Program> {
    let (programs, devices) = (t.module_programs()?, Handles::of(&[t.device]));
    for program in &programs {
        // SAFETY: the list holds one device, and there are no headers and no callback.
        unsafe { call!(clCompileProgram(program, 1, &devices, Null, 0, Null, Null, Null, Null)) }?;
        let kind: Host<cl_program_binary_type> =
            (program, t.device).info(named!(CL_PROGRAM_BINARY_TYPE))?;
        let object = Allowed::exactly(CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT);
        let what = "CL_PROGRAM_BINARY_TYPE of a compiled module";
        t.go_on(t.under(&COMPILED_OBJECT, || {
            expect_answer(t, what, "CL_PROGRAM_BINARY_TYPE", &kind, object)
        }))?;
    }
    let objects = Handles::of(&programs.iter().collect::<Vec<&Program>>());
    // SAFETY: each count is that of its list, and there is no callback.
    Ok(unsafe {
        create!(clLinkProgram(t.context, 1, &devices, Null, objects.count(), &objects, Null, Null))
    }?)
}

fn linked(items: Items) -> Items {
    Items { build: Box::new(link), ..items }
}

fn import(m: &Builder, name: &str, control: FunctionControl) -> Value {
    m.import(name, control, UINT, &[m.ty(FLOAT), m.ty(UINT)])
}

fn imported() -> Case {
    linked(called_twice())
        .case("linkage.import", IMPORT, |m, x| {
            call_twice(m, [import(m, "exported", FunctionControl::CONST); 2], x)
        })
        .about("Calls a function that a second module exports.")
        .written(0, |m| {
            m.link_as(callee(m, FunctionControl::CONST).id, "exported", LinkageType::Export)
        })
        .claims([
            "linkage_export_function_compile",
            "linkage_import_function_compile",
            "linkage_import_function_link",
        ])
}

fn shared(m: &Builder) -> Value {
    let function = callee(m, FunctionControl::PURE);
    m.extension("SPV_KHR_linkonce_odr");
    m.link_as(function.id, "shared", LinkageType::LinkOnceODR);
    function
}

/// The kernel calls a function itself, and through another module that defines it.
#[track_caller]
fn link_once(name: &str, function: fn(&Builder) -> Value) -> Case {
    let library = |m: &Builder| {
        let (shared, parameters) = (shared(m), [m.ty(FLOAT), m.ty(UINT)]);
        let wrapper = m.function(FunctionControl::NONE, UINT, &parameters, |x| m.call(shared, x));
        m.link_as(wrapper.id, "wrapper", LinkageType::Export);
    };
    linked(called_twice())
        .case(&format!("linkage.link_once_{name}"), LINK_ONCE, move |m, x| {
            m.omit(&[Custom::KernelNames]);
            call_twice(m, [function(m), import(m, "wrapper", FunctionControl::NONE)], x)
        })
        .about("Calls a LinkOnceODR function, directly and through a second module.")
        .written(0, library)
        .requires([Requirement::Extension("cl_khr_spirv_linkonce_odr")])
        .claims(["linkage_linkonce_odr"])
}

fn handle(m: &Builder) -> Word {
    m.pointer(StorageClass::CrossWorkgroup, m.declare(Op::TypeOpaque, None, operands!["table"]))
}

/// The kernel hands on a pointer to a type that only the other module knows the contents of.
fn opaque() -> Case {
    let kernel = |m: &Builder| {
        m.kernel("probe", &[m.global_pointer(UINT), handle(m)], |parameters| {
            let look_up = m.import("look_up", FunctionControl::NONE, UINT, &[handle(m)]);
            m.put(parameters[0], m.call(look_up, &parameters[1..]));
        })
    };
    let library = |m: &Builder| {
        let look_up = m.function(FunctionControl::NONE, UINT, &[handle(m)], |table| {
            m.get(m.op(Op::Bitcast, m.global_pointer(UINT), operands![table[0]]))
        });
        m.link_as(look_up.id, "look_up", LinkageType::Export);
    };
    linked(Items::copy(UINT))
        .module_case("linkage.opaque", OPAQUE, kernel)
        .about("Hands a pointer to an opaque type to a second module, which reads through it.")
        .written(0, library)
        .claims(["op_type_opaque_simple"])
}
