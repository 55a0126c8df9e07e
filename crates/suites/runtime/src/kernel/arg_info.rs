//! What a kernel says of each parameter.

use harness::cl::arg::Pointer;
use harness::cl::sys::*;
use harness::cl::{ArgInfo, Host, Info, named};
use harness::oracle::Allowed;
use harness::{Case, Depth, Effort, Language, Requirement, Result, Source, Test};

use super::optional_types::{TYPE_GROUPS, TypeGroup};
use super::{QUERIES, Sharing, expect_text, kernel};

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
            Kind::Pipe => 8,
            _ => 4,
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
                &format!("{}{}{spelling}", word(1, "const "), word(2, "volatile ")),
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
                let named = |(index, each): (usize, &Parameter)| {
                    format!("{} argument_{index}", each.declaration)
                };
                let list: Vec<String> = chunk.iter().enumerate().map(named).collect();
                text += &format!("kernel void {}_{number}({}) {{}}\n", group.name, list.join(", "));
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
        let is_newer = matches!(self, Kind::Pipe | Kind::Images(_, [READ_WRITE]));
        source.option("-cl-kernel-arg-info").language(if is_newer {
            Language::C20
        } else {
            Language::C12
        })
    }
}

pub fn cases() -> Vec<Case> {
    let images = Requirement::Images;
    let volumes = Requirement::Extension("cl_khr_3d_image_writes");
    let read_write = Requirement::LanguageFeature("__opencl_c_read_write_images");
    let kinds: [(&str, Kind, &[Requirement]); 11] = [
        ("global", Kind::Pointer("global", CL_KERNEL_ARG_ADDRESS_GLOBAL), &[]),
        ("constant", Kind::Pointer("constant", CL_KERNEL_ARG_ADDRESS_CONSTANT), &[]),
        ("local", Kind::Pointer("local", CL_KERNEL_ARG_ADDRESS_LOCAL), &[]),
        ("value", Kind::Value, &[]),
        ("pipe", Kind::Pipe, &[Requirement::LanguageFeature("__opencl_c_pipes")]),
        ("sampler", Kind::Sampler, &[images]),
        ("read_image", Kind::Images(&IMAGES, &[READ, DEFAULT]), &[images]),
        ("write_image", Kind::Images(IMAGES.split_at(5).0, &[WRITE]), &[images]),
        ("write_image3d", Kind::Images(&["image3d_t"], &[WRITE]), &[images, volumes]),
        (
            "read_write_image",
            Kind::Images(IMAGES.split_at(5).0, &[READ_WRITE]),
            &[images, read_write],
        ),
        (
            "read_write_image3d",
            Kind::Images(&["image3d_t"], &[READ_WRITE]),
            &[images, read_write, volumes],
        ),
    ];
    let case = |(name, kind, needs): (&str, Kind, &[Requirement])| {
        let case = Case::new(format!("kernel.arg_info.{name}"), QUERIES, move |t| check(t, kind))
            .family("kernel.arg_info")
            .requires(needs.iter().copied())
            .efforts(
                Effort { seconds: 0.4, ..Effort::SMALL },
                Effort { seconds: 3.0, ..Effort::SMALL },
            )
            .sharing(kind.source(Depth::Quick))
            .program(kind.source(Depth::Full))
            .claims(&["get_kernel_arg_info"]);
        if matches!(kind, Kind::Pipe) { case.khronos("test_pipes:pipe_info") } else { case }
    };
    let none = Case::new("kernel.arg_info.no_arguments", QUERIES, no_arguments)
        .family("kernel.arg_info")
        .sharing(described("kernel void nothing(void) {}"));
    kinds.map(case).into_iter().chain([none]).map(Case::needing_source).collect()
}

/// A kernel `stamp` of two parameters and then `more`, built to describe their arguments.
pub fn described(more: &'static str) -> Source {
    let stamp = "kernel void stamp(global uint *out, uint value) { *out = value; }";
    Source::generated(move || format!("{stamp}\n{more}\n")).option("-cl-kernel-arg-info")
}

/// A kernel with nothing to describe must not disturb its neighbour.
fn no_arguments(t: &Test<'_>) -> Result {
    let (nothing, stamp) = (kernel(t, "nothing")?, kernel(t, "stamp")?);
    for (name, kernel, arguments) in [("nothing", &nothing, 0u32), ("stamp", &stamp, 2)] {
        let count = kernel.info(named!(CL_KERNEL_NUM_ARGS))?;
        t.expect_equal(format_args!("CL_KERNEL_NUM_ARGS of {name}"), &count, &[arguments])?;
    }
    let last = ArgInfo(Pointer::of(&stamp), 1);
    expect_text(t, "`uint value`", &last, named!(CL_KERNEL_ARG_NAME), "value")
}

fn check(t: &Test<'_>, kind: Kind) -> Result {
    let program = if t.depth == Depth::Quick { 1 } else { 2 };
    for group in &TYPE_GROUPS {
        if !group.is_there(t)? {
            continue;
        }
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
    let of = format!("`{}`", parameter.declaration.trim());
    expect_text(t, &of, info, named!(CL_KERNEL_ARG_NAME), &format!("argument_{}", info.1))?;

    // For `signed` and for objects, Khronos's suite demands more than the specification does.
    let query = named!(CL_KERNEL_ARG_TYPE_NAME);
    if !parameter.declaration.split(' ').any(|word| word == "signed") {
        expect_text(t, &of, info, query, &parameter.type_name)?;
    } else if info.text(query)? != parameter.type_name {
        t.warn(format!("the type of {of} is not given as {}", parameter.type_name));
    }
    let address: Host<cl_uint> = info.info(named!(CL_KERNEL_ARG_ADDRESS_QUALIFIER))?;
    let [global, private] =
        [CL_KERNEL_ARG_ADDRESS_GLOBAL, CL_KERNEL_ARG_ADDRESS_PRIVATE].map(Allowed::exactly);
    t.expect(
        format_args!("the address qualifier of {of}"),
        &address,
        parameter.address.map_or(global.or(private), Allowed::exactly),
    )?;
    if parameter.address.is_none() && address.values() != [CL_KERNEL_ARG_ADDRESS_GLOBAL] {
        t.warn(format!("{of} is said to be private, not global"));
    }

    let access = info.info(named!(CL_KERNEL_ARG_ACCESS_QUALIFIER))?;
    t.expect_equal(format_args!("the access qualifier of {of}"), &access, &[parameter.access])?;
    let qualifiers = info.info(named!(CL_KERNEL_ARG_TYPE_QUALIFIER))?;
    t.expect_equal(
        format_args!("the type qualifiers of {of}"),
        &qualifiers,
        &[parameter.qualifiers],
    )
}
