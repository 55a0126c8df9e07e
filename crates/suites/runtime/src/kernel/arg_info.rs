//! What a kernel says of each parameter.

use fixtures::kernels::{CommonProgram, kernel};
use fixtures::query::expect_answer;
use harness::cl::arg::{Named, Null, Pointer};
use harness::cl::sys::*;
use harness::cl::{ArgInfo, Host, Info, named};
use harness::oracle::{Allowed, Scalar};
use harness::rules::prelude::*;
use harness::{Case, Depth, Effort, Language, Requirement, Result, Source, Test};

use super::optional_types::{TYPE_GROUPS, TypeGroup};
use super::{expect_size, expect_text};

const AS_DECLARED: Rule = Rule {
    id: "kernel.arg_info.as_declared",
    text: "With -cl-kernel-arg-info, clGetKernelArgInfo gives each argument's name, type name, \
           and address, access and type qualifiers as they were declared.",
    section: api("kernel-argument-info-table"),
    binds: Binds::Always,
    harm: Harm::Detail,
    khronos: Khronos::Also,
};

const SIGNED_IS_DROPPED: Rule = Rule {
    id: "kernel.arg_info.signed_is_dropped",
    text: "The name of a type that was declared with `signed` leaves that word out.",
    section: api("CL_KERNEL_ARG_TYPE_NAME"),
    binds: Binds::Never,
    harm: Harm::Detail,
    khronos: Khronos::Only,
};

const OBJECTS_ARE_GLOBAL: Rule = Rule {
    id: "kernel.arg_info.objects_are_global",
    text: "The address qualifier of an image or a pipe is global, though none is written.",
    section: api("CL_KERNEL_ARG_ADDRESS_QUALIFIER"),
    binds: Binds::Never,
    harm: Harm::Detail,
    khronos: Khronos::Only,
};

const NO_ARGUMENTS: Rule = Rule {
    id: "kernel.arg_info.no_arguments",
    text: "With -cl-kernel-arg-info, a kernel without arguments builds, and the kernels beside it \
           are still described.",
    section: api("clGetKernelArgInfo"),
    binds: Binds::Always,
    harm: Harm::Detail,
    khronos: Khronos::Not,
};

/// Other ways to write a type: its group, the spelling, and the name that is reported.
const SPELLINGS: [(&str, &str, &str); 16] = [
    ("core", "unsigned char", "uchar"),
    ("core", "char unsigned", "uchar"),
    ("core", "unsigned short", "ushort"),
    ("core", "short unsigned", "ushort"),
    ("core", "unsigned int", "uint"),
    ("core", "int unsigned", "uint"),
    ("core", "unsigned", "uint"),
    ("core", "signed short", "short"),
    ("core", "short signed", "short"),
    ("core", "signed int", "int"),
    ("core", "int signed", "int"),
    ("core", "signed", "int"),
    ("long", "unsigned long", "ulong"),
    ("long", "long unsigned", "ulong"),
    ("long", "signed long", "long"),
    ("long", "long signed", "long"),
];

const IMAGES: [&str; 6] = [
    "image1d_t",
    "image1d_buffer_t",
    "image1d_array_t",
    "image2d_t",
    "image2d_array_t",
    "image3d_t",
];

type Access = (&'static str, cl_kernel_arg_access_qualifier);
const READ: Access = ("read_only", CL_KERNEL_ARG_ACCESS_READ_ONLY);
const WRITE: Access = ("write_only", CL_KERNEL_ARG_ACCESS_WRITE_ONLY);
const READ_WRITE: Access = ("read_write", CL_KERNEL_ARG_ACCESS_READ_WRITE);
const DEFAULT: Access = ("", CL_KERNEL_ARG_ACCESS_READ_ONLY);

#[derive(Clone, Copy)]
enum Kind {
    Pointer(&'static str, cl_kernel_arg_address_qualifier),
    Value,
    Pipe,
    Images(&'static [&'static str], &'static [Access]),
    Sampler,
}

#[derive(Clone)]
struct Parameter {
    /// Without its name.
    declaration: String,
    type_name: String,
    /// `None` for an object, which is in global memory though no qualifier says so.
    address: Option<cl_kernel_arg_address_qualifier>,
    access: cl_kernel_arg_access_qualifier,
    qualifiers: cl_bitfield,
}

impl Parameter {
    fn value(declaration: &str, type_name: &str) -> Parameter {
        Parameter {
            declaration: declaration.into(),
            type_name: type_name.into(),
            address: Some(CL_KERNEL_ARG_ADDRESS_PRIVATE),
            access: CL_KERNEL_ARG_ACCESS_NONE,
            qualifiers: CL_KERNEL_ARG_TYPE_NONE.into(),
        }
    }

    fn object(declaration: &str, type_name: &str, (word, access): Access) -> Parameter {
        Parameter {
            address: None,
            access,
            ..Parameter::value(&format!("{word} {declaration}"), type_name)
        }
    }
}

impl Kind {
    /// The ways to qualify one type.
    fn forms(self) -> u64 {
        match self {
            Kind::Pointer(..) => 16,
            _ => 8,
        }
    }

    /// As few as the least device takes in one kernel.
    fn per_kernel(self) -> usize {
        match self {
            Kind::Pointer(_, CL_KERNEL_ARG_ADDRESS_CONSTANT) => 4,
            Kind::Pointer(..) => 32,
            Kind::Pipe => 16,
            Kind::Value => 2,
            Kind::Images(..) | Kind::Sampler => 1,
        }
    }

    /// The low three bits of `form` are those of `cl_kernel_arg_type_qualifier`.
    fn parameter(self, (spelling, name): &(String, String), form: u64) -> Parameter {
        let word = |bit: u64, word: &'static str| if form & bit == 0 { "" } else { word };
        match self {
            Kind::Pointer(space, address) => {
                let (before, after) = (
                    [word(1, "const "), word(4, "volatile ")],
                    [word(2, "restrict "), word(8, "const ")],
                );
                let declaration =
                    format!("{space} {}{spelling} *{}", before.concat(), after.concat());
                let implied = u64::from(address == CL_KERNEL_ARG_ADDRESS_CONSTANT);
                let plain = Parameter::value(&declaration, &format!("{name}*"));
                Parameter { address: Some(address), qualifiers: form & 7 | implied, ..plain }
            }
            Kind::Pipe => {
                let declaration =
                    format!("{}{}pipe {spelling}", word(1, "const "), word(4, "volatile "));
                let object =
                    Parameter::object(&declaration, name, if form & 2 == 0 { READ } else { WRITE });
                Parameter { qualifiers: CL_KERNEL_ARG_TYPE_PIPE.into(), ..object }
            }
            _ => Parameter::value(
                &[word(4, "private "), word(1, "const "), word(2, "volatile "), spelling].concat(),
                name,
            ),
        }
    }

    /// Each type in every form at full depth, and in one form of its own at quick depth.
    fn parameters(self, group: &TypeGroup, depth: Depth) -> Vec<Parameter> {
        match (self, group.name) {
            (Kind::Images(types, accesses), "core") => {
                let each = |access: &Access| {
                    types
                        .iter()
                        .map(|name| Parameter::object(name, name, *access))
                        .collect::<Vec<Parameter>>()
                };
                return accesses.iter().flat_map(each).collect();
            }
            (Kind::Sampler, "core") => return vec![Parameter::value("sampler_t", "sampler_t")],
            (Kind::Images(..) | Kind::Sampler, _) => return Vec::new(),
            _ => {}
        }
        let mut types: Vec<(String, String)> =
            group.types().into_iter().map(|name| (name.clone(), name)).collect();
        let spellings = SPELLINGS.iter().filter(|(of, ..)| *of == group.name);
        types.extend(spellings.map(|(_, spelling, name)| (spelling.to_string(), name.to_string())));
        if let (Kind::Pointer(..), "core") = (self, group.name) {
            types.extend(["void", "pair_t"].map(|name| (name.into(), name.into())));
        }
        let mut parameters = Vec::new();
        for (index, each) in (0..).zip(&types) {
            let forms = (0..self.forms())
                .filter(|form| depth == Depth::Full || *form == index % self.forms());
            parameters.extend(forms.map(|form| self.parameter(each, form)));
        }
        parameters
    }

    fn source(self, depth: Depth) -> Source {
        let kernels = move |group: &TypeGroup| {
            let mut text = String::new();
            for (number, chunk) in
                self.parameters(group, depth).chunks(self.per_kernel()).enumerate()
            {
                text += &empty_kernel(&format!("{}_{number}", group.name), chunk);
            }
            group.guard(&text)
        };
        let opening = "typedef struct { int left, right; } pair_t;
#ifdef cl_khr_3d_image_writes
#pragma OPENCL EXTENSION cl_khr_3d_image_writes : enable
#endif
";
        let source = Source::generated(move || {
            opening.to_owned() + &TYPE_GROUPS.iter().map(kernels).collect::<String>()
        });
        source.option("-cl-kernel-arg-info").language(Language::Newest)
    }
}

fn empty_kernel(name: &str, parameters: &[Parameter]) -> String {
    let named =
        |(index, each): (usize, &Parameter)| format!("{} argument_{index}", each.declaration);
    let list: Vec<String> = parameters.iter().enumerate().map(named).collect();
    format!("kernel void {name}({}) {{}}\n", list.join(", "))
}

pub fn cases() -> Vec<Case> {
    let writes_3d = [Requirement::Extension("cl_khr_3d_image_writes")];
    let read_write = [Requirement::LanguageFeature("__opencl_c_read_write_images")];
    let (below_3d, only_3d) = IMAGES.split_at(5);
    vec![
        case("global", Kind::Pointer("global", CL_KERNEL_ARG_ADDRESS_GLOBAL)),
        case("constant", Kind::Pointer("constant", CL_KERNEL_ARG_ADDRESS_CONSTANT)),
        case("local", Kind::Pointer("local", CL_KERNEL_ARG_ADDRESS_LOCAL)),
        case("value", Kind::Value),
        case("pipe", Kind::Pipe)
            .requires([Requirement::LanguageFeature("__opencl_c_pipes")])
            .khronos("test_pipes:pipe_info"),
        case("sampler", Kind::Sampler),
        case("read_image", Kind::Images(&IMAGES, &[READ, DEFAULT])),
        case("write_image", Kind::Images(below_3d, &[WRITE])),
        case("write_image3d", Kind::Images(only_3d, &[WRITE])).requires(writes_3d),
        case("read_write_image", Kind::Images(below_3d, &[READ_WRITE])).requires(read_write),
        case("read_write_image3d", Kind::Images(only_3d, &[READ_WRITE]))
            .requires(read_write)
            .requires(writes_3d),
        Case::new("kernel.arg_info.many", AS_DECLARED, many)
            .about("Asks about each of 128 arguments, and about the first in every way.")
            .call("clGetKernelArgInfo")
            .family("kernel.arg_info")
            .needing_source()
            .program(many_source())
            .khronos("test_api:get_kernel_arg_info"),
        Case::new("kernel.arg_info.no_arguments", NO_ARGUMENTS, no_arguments)
            .about("Builds a kernel without arguments beside another, and asks about both.")
            .family("kernel.arg_info")
            .needing_source()
            .common_program(with_arg_info("kernel void nothing(void) {}")),
    ]
}

#[track_caller]
fn case(name: &str, kind: Kind) -> Case {
    let effort = |seconds: f64| Effort { seconds, ..Effort::SMALL };
    Case::new(format!("kernel.arg_info.{name}"), AS_DECLARED, move |t| check(t, kind))
        .also([SIGNED_IS_DROPPED, OBJECTS_ARE_GLOBAL])
        .about(format!("Asks all five queries about {name} arguments of each type and qualifier."))
        .call("clGetKernelArgInfo")
        .family("kernel.arg_info")
        .requires(matches!(kind, Kind::Images(..) | Kind::Sampler).then_some(Requirement::Images))
        .efforts(effort(0.4), effort(3.0))
        .needing_source()
        .common_program(kind.source(Depth::Quick))
        .program(kind.source(Depth::Full))
        .khronos("test_api:get_kernel_arg_info")
}

/// A kernel `store` of two arguments and then `more`, built with argument information.
pub fn with_arg_info(more: &'static str) -> Source {
    let store = "kernel void store(global uint *out, uint value) { *out = value; }";
    Source::generated(move || format!("{store}\n{more}\n")).option("-cl-kernel-arg-info")
}

/// Pointers and values in turn. They fit the 1024 bytes of the full profile, or the 256 of the
/// embedded one.
fn many_parameters(is_embedded: bool) -> Vec<Parameter> {
    let kinds = [
        Kind::Pointer("global", CL_KERNEL_ARG_ADDRESS_GLOBAL),
        Kind::Value,
        Kind::Pointer("local", CL_KERNEL_ARG_ADDRESS_LOCAL),
    ];
    let parameter = |index: usize| {
        let name = ["int", "float", "uchar4", "short2", "uint"][index % 5];
        kinds[index % 3].parameter(&(name.into(), name.into()), index as u64 % 8)
    };
    (0..if is_embedded { 32 } else { 128 }).map(parameter).collect()
}

fn many_source() -> Source {
    let source = Source::generated(|| {
        let [embedded, full] =
            [true, false].map(|it| empty_kernel("OWN(many)", &many_parameters(it)));
        format!("#ifdef __EMBEDDED_PROFILE__\n{embedded}#else\n{full}#endif\n")
    });
    source.option("-cl-kernel-arg-info").language(Language::Newest)
}

fn many(t: &Test<'_>) -> Result {
    let kernel = t.kernel("many")?;
    let info = |index: cl_uint| ArgInfo(Pointer::of(&kernel), index);
    for (index, each) in (0..).zip(many_parameters(t.is_embedded()?)) {
        check_one(t, &info(index), &each)?;
    }
    t.go_on(expect_size(t, &info(0), named!(CL_KERNEL_ARG_NAME), "argument_0".len() + 1))?;
    let queries = [
        named!(CL_KERNEL_ARG_NAME),
        named!(CL_KERNEL_ARG_TYPE_NAME),
        named!(CL_KERNEL_ARG_ADDRESS_QUALIFIER),
        named!(CL_KERNEL_ARG_ACCESS_QUALIFIER),
        named!(CL_KERNEL_ARG_TYPE_QUALIFIER),
    ];
    // SAFETY: neither an answer nor its size is asked for.
    queries.into_iter().try_for_each(|query| Ok(unsafe { info(0).raw_info(query, 0, Null, Null) }?))
}

fn no_arguments(t: &Test<'_>) -> Result {
    let (nothing, store) = (kernel(t, "nothing")?, kernel(t, "store")?);
    for (name, kernel, arguments) in [("nothing", &nothing, 0u32), ("store", &store, 2)] {
        let count = kernel.info(named!(CL_KERNEL_NUM_ARGS))?;
        t.expect_equal(format_args!("CL_KERNEL_NUM_ARGS of {name}"), &count, &[arguments])?;
    }
    let last = ArgInfo(Pointer::of(&store), 1);
    expect_text(t, "`uint value`", &last, named!(CL_KERNEL_ARG_NAME), "value")
}

fn check(t: &Test<'_>, kind: Kind) -> Result {
    let program = if t.depth < Depth::Full { 1 } else { 2 };
    for group in TypeGroup::of_device(t)? {
        for (number, chunk) in kind.parameters(group, t.depth).chunks(kind.per_kernel()).enumerate()
        {
            let name = format!("{}_{number}", group.name);
            t.variant(&name, || {
                let kernel = t.kernel_of(program, &name)?;
                (0..).zip(chunk).try_for_each(|(index, each)| {
                    check_one(t, &ArgInfo(Pointer::of(&kernel), index), each)
                })
            })?;
        }
    }
    Ok(())
}

fn check_one(t: &Test<'_>, info: &ArgInfo, parameter: &Parameter) -> Result {
    let (of, name) =
        (format!("`{}`", parameter.declaration.trim()), format!("argument_{}", info.1));
    t.go_on(expect_text(t, &of, info, named!(CL_KERNEL_ARG_NAME), &name))?;

    let is_signed = parameter.declaration.split(' ').any(|word| word == "signed");
    t.go_on(t.under(if is_signed { &SIGNED_IS_DROPPED } else { &AS_DECLARED }, || {
        expect_text(t, &of, info, named!(CL_KERNEL_ARG_TYPE_NAME), &parameter.type_name)
    }))?;

    let [global, private] = [CL_KERNEL_ARG_ADDRESS_GLOBAL, CL_KERNEL_ARG_ADDRESS_PRIVATE];
    let of_object = Allowed::exactly(global).or(Allowed::exactly(private));
    let (query, allowed) = (
        named!(CL_KERNEL_ARG_ADDRESS_QUALIFIER),
        parameter.address.map_or(of_object, Allowed::exactly),
    );
    if qualifier(t, info, query, &of, allowed)? == private && parameter.address.is_none() {
        let message = format!("{} of {of} is CL_KERNEL_ARG_ADDRESS_PRIVATE", query.name);
        t.broke(&OBJECTS_ARE_GLOBAL, message);
    }

    let (access, others) =
        (Allowed::exactly(parameter.access), Allowed::exactly(parameter.qualifiers));
    qualifier(t, info, named!(CL_KERNEL_ARG_ACCESS_QUALIFIER), &of, access)?;
    qualifier(t, info, named!(CL_KERNEL_ARG_TYPE_QUALIFIER), &of, others).map(drop)
}

/// Gives the answer, and goes on if it is wrong.
fn qualifier<T: Scalar>(
    t: &Test<'_>,
    info: &ArgInfo,
    query: Named<cl_uint>,
    of: &str,
    allowed: Allowed<T>,
) -> Result<T> {
    let found: Host<T> = info.info(query)?;
    t.go_on(expect_answer(t, format_args!("{} of {of}", query.name), query.name, &found, allowed))?;
    Ok(found.values()[0])
}
