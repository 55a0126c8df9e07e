//! C++ for OpenCL, through `cl_ext_cxx_for_opencl`.
//!
//! Each row uses one part of the language to define `compute`. Only the cases that say so need the
//! generic address space or variables at program scope, which OpenCL 3 makes optional.

use std::panic::Location;

use fixtures::arguments::declared;
use fixtures::features::{GENERIC_SPACE, GLOBAL_VARIABLES, LINKER};
use harness::cl::sys::*;
use harness::cl::{Host, Info, Program, named};
use harness::oracle::Allowed;
use harness::rules::prelude::*;
use harness::{Case, Requirement, Result};

use super::toolchain::{ITEMS, Toolchain, probe, stored_by};
use super::{Body, family_case};

const BUILDS: Rule = Rule {
    id: "program.cxx",
    text: "With -cl-std=CLC++, clBuildProgram and clCompileProgram take a source as C++ for OpenCL.",
    section: api("cl_ext_cxx_for_opencl"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const VERSION: Rule = Rule {
    id: "program.cxx.version",
    text: "__OPENCL_CPP_VERSION__ is the version that CL_DEVICE_CXX_FOR_OPENCL_NUMERIC_VERSION_EXT \
           gives.",
    harm: Harm::Detail,
    ..BUILDS
};

const VERSION_AS_YEAR: Rule = Rule {
    id: "program.cxx.version_as_year",
    text: "The version of C++ for OpenCL fits the 10 bits that a cl_version has for its major part.",
    binds: Binds::Never,
    khronos: Khronos::Only,
    ..VERSION
};

const AS_IN_2_0: Rule = Rule {
    id: "program.cxx.as_in_2_0",
    text: "C++ for OpenCL has the generic address space and variables at program scope, even on a \
           device that lacks them in OpenCL C.",
    binds: Binds::Never,
    harm: Harm::ValidProgramFails,
    khronos: Khronos::Only,
    ..BUILDS
};

const BUILD_TEST: &str = "test_cl_ext_cxx_for_opencl:cxx_for_opencl_ext";

const OPTION: &str = "-cl-std=CLC++";

/// `cell` is the work-item's own word of global memory.
const KERNEL: &str = "
kernel void probe(global uint *out) {
    uint i = get_global_id(0);
    uint result = compute(i, out + i);
    out[i] = result;
}
";

struct Row {
    name: &'static str,
    /// Completes "a program with".
    uses: &'static str,
    text: &'static str,
    /// What `compute` returns in work-item `i`.
    result: fn(u32) -> u32,
    requires: &'static [Requirement],
    line: &'static Location<'static>,
}

#[track_caller]
const fn row(name: &'static str, uses: &'static str, result: fn(u32) -> u32) -> Row {
    Row { name, uses, text: "", result, requires: &[], line: Location::caller() }
}

static ROWS: [Row; 6] = [
    Row {
        text: "
template <typename T> T twice(T x) { return x + x; }
template <> uchar twice(uchar x) { return 7; }
template <uint N> struct Factorial { static constexpr uint get() { return N * Factorial<N - 1>::get(); } };
template <> struct Factorial<0> { static constexpr uint get() { return 1; } };
template <typename... T> uint sum(T... x) { return (x + ...); }
uint compute(uint i, global uint *cell) {
    static_assert(Factorial<4>::get() == 24, \"constexpr\");
    auto pair = twice(uint2{i, 100u});
    return sum(pair.x, pair.y, (uint)twice((uchar)i), Factorial<5>::get());
}",
        ..row("templates", "templates, specialisations and a parameter pack", |i| 2 * i + 327)
    },
    Row {
        text: "
namespace shapes {
class Base {
    uint start = 3;
public:
    uint get() const { return start; }
    void operator+=(uint more) { start += more; }
};
struct Scaled : Base {
    uint factor;
    explicit Scaled(uint factor) : factor(factor) {}
    Scaled(const Scaled &other) : Base(other), factor(other.factor + 1) {}
    uint get() const { return factor * Base::get(); }
};
}
struct Digit {
    __private uint *number;
    uint digit;
    ~Digit() { *number = 10 * *number + digit; }
};
uint compute(uint i, global uint *cell) {
    uint number = 0;
    { Digit first{&number, 1}; Digit second{&number, 2}; }
    shapes::Scaled original(4);
    original += i;
    shapes::Scaled copy = original;
    return 1000 * number + copy.get();
}",
        ..row("classes", "inheritance, constructors and destructors", |i| 21_000 + 5 * (3 + i))
    },
    Row {
        text: "
template <typename F> uint call_twice(F function, uint x) { return function(function(x)); }
uint compute(uint i, global uint *cell) {
    uint step = i, calls = 0;
    auto by_value = [=](uint x) { return x + step; };
    auto by_reference = [&](auto x) { calls++; return x + step; };
    step = 100;
    uint total = call_twice(by_value, 1) + call_twice(by_reference, 0);
    return total + 1000 * calls;
}",
        ..row("lambdas", "lambdas that capture by value and by reference", |i| 2 * i + 2201)
    },
    Row {
        text: "
constant uint table[2] = {5, 7};
uint space(global uint *p) { return 100 + *p; }
uint space(constant uint *p) { return 2000 + *p; }
uint space(__private uint *p) { return 30000 + *p; }
uint space(local uint *p) { return 400000; }
uint compute(uint i, global uint *cell) {
    uint own = 3 * i;
    local uint *none = nullptr;
    *cell = i;
    return space(cell) + space(&table[i % 2]) + space(&own) + space(none);
}",
        ..row("address_spaces", "overloads by address space", |i| 432_105 + 4 * i + 2 * (i % 2))
    },
    Row {
        text: "
void exchange(__private uint &a, global uint &b) { uint was = a; a = b; b = was; }
global uint &referent(global uint *p) { return *p; }
uint category(__private uint &) { return 1000; }
uint category(__private uint &&) { return 20000; }
uint compute(uint i, global uint *cell) {
    uint own = i;
    referent(cell) = 50;
    exchange(own, *cell);
    return own + 3 * *cell + category(own) + category(static_cast<__private uint &&>(own));
}",
        ..row("references", "references into named address spaces", |i| 21_050 + 3 * i)
    },
    Row {
        text: "
template <typename T> void add(T &to, const T &more) { to += more; }
struct Counter { uint count; void bump() { count += 10; } };
uint compute(uint i, global uint *cell) {
    uint own = 5;
    *cell = i;
    add<uint>(*cell, own);
    add<uint>(own, *cell);
    reinterpret_cast<global Counter *>(cell)->bump();
    return 100 * own + *cell;
}",
        requires: &[GENERIC_SPACE],
        ..row("generic_space", "generic references and a generic this", |i| 101 * i + 1015)
    },
];

#[track_caller]
fn case(name: &str, rule: Rule, body: impl Body) -> Case {
    family_case("cxx", name, rule, body).requires([Requirement::Extension("cl_ext_cxx_for_opencl")])
}

pub fn cases() -> Vec<Case> {
    let of_row = |row: &'static Row| {
        case(row.name, BUILDS, move |tc| build(tc, row))
            .about(format!("Builds and runs a program of C++ for OpenCL with {}.", row.uses))
            .declared_at(row.line)
            .requires(row.requires.iter().copied())
            .khronos(BUILD_TEST)
    };
    let others = [
        case("version", VERSION, version)
            .about("Compares __OPENCL_CPP_VERSION__ with the device's version of C++ for OpenCL.")
            .also([VERSION_AS_YEAR])
            .khronos("test_cl_ext_cxx_for_opencl:cxx_for_opencl_ver"),
        case("program_scope", BUILDS, program_scope)
            .about("Shares a variable at program scope between two kernels of C++ for OpenCL.")
            .also([AS_IN_2_0])
            .khronos(BUILD_TEST),
        case("compile_and_link", BUILDS, compile_and_link)
            .about("Links two objects of C++ for OpenCL, which share overloads and a template.")
            .requires([LINKER]),
    ];
    ROWS.iter().map(of_row).chain(others).collect()
}

fn expect_results(
    tc: &Toolchain<'_>,
    program: &Program,
    uses: &str,
    result: impl Fn(u32) -> u32,
) -> Result {
    let expected: Vec<u32> = (0..ITEMS as u32).map(result).collect();
    let what = format!("the results of a program with {uses}");
    tc.expect_results(&what, &program.kernel(c"probe")?, ITEMS, &expected)
}

fn build(tc: &Toolchain<'_>, row: &Row) -> Result {
    let program = tc.built(&format!("{}{KERNEL}", row.text), OPTION)?;
    expect_results(tc, &program, row.uses, row.result)
}

fn program_scope(tc: &Toolchain<'_>) -> Result {
    const TEXT: &str = "
global uint kept[64] = {9};
template <typename T> void add(T &to, const T &more) { to += more; }
uint compute(uint i, global uint *cell) {
    *cell = i;
    add(kept[i + 1], *cell);
    return kept[0] + kept[i + 1];
}
kernel void recall(global uint *out) { out[get_global_id(0)] = 5 + kept[get_global_id(0) + 1]; }";
    let has_both = tc.t.has(GENERIC_SPACE)? && tc.t.has(GLOBAL_VARIABLES)?;
    tc.t.under(if has_both { &BUILDS } else { &AS_IN_2_0 }, || {
        let program = tc.built(&format!("{TEXT}{KERNEL}"), OPTION)?;
        expect_results(tc, &program, "a variable at program scope", |i| 9 + i)?;
        tc.expect_counting(
            "a second kernel that reads the variable",
            &program.kernel(c"recall")?,
            5,
        )
    })
}

fn version(tc: &Toolchain<'_>) -> Result {
    let (t, query) = (tc.t, declared(named!(CL_DEVICE_CXX_FOR_OPENCL_NUMERIC_VERSION_EXT)));
    let answer: Host<cl_uint> = t.device.info(query)?;
    answer.view().rest_on(query.name);
    let version = answer.values()[0];
    let (major, minor, patch) = (version >> 22, (version >> 12) & 0x3ff, version & 0xfff);
    let text = probe("__OPENCL_CPP_VERSION__");
    let program = match t.has(LINKER)? {
        true => tc.linked_with_empty_options(&[&tc.compiled(&text, OPTION)?])?,
        false => tc.built(&text, OPTION)?,
    };
    let found = stored_by(t, &program.kernel(c"probe")?, 1)?;
    let what = format!("__OPENCL_CPP_VERSION__, where {} is {major}.{minor}.{patch}", query.name);
    // C++ for OpenCL 2021 has no cl_version, so no answer could agree with it.
    let rule = if found.values()[0] == 202_100 { &VERSION_AS_YEAR } else { &VERSION };
    t.under(rule, || t.expect(what, &found, Allowed::exactly(100 * major + 10 * minor + patch)))
}

fn compile_and_link(tc: &Toolchain<'_>) -> Result {
    const SHARED: &str = "
template <typename T> T twice(T x) { return x + x; }
namespace other { uint pick(uint x); uint pick(ushort x); }
extern \"C\" uint plain(uint x);
";
    const CALLEE: &str = "
uint other::pick(uint x) { return twice(x); }
uint other::pick(ushort x) { return 100 + x; }
extern \"C\" uint plain(uint x) { return 1000 * x; }
";
    const CALLER: &str = "
uint compute(uint i, global uint *cell) {
    return other::pick(i) + other::pick((ushort)i) + twice(i) + plain(i);
}";
    let callee = tc.compiled(&format!("{SHARED}{CALLEE}"), OPTION)?;
    let caller = tc.compiled(&format!("{SHARED}{CALLER}{KERNEL}"), OPTION)?;
    let program = tc.linked([&caller, &callee], "")?;
    expect_results(tc, &program, "calls between two objects", |i| 1005 * i + 100)
}
