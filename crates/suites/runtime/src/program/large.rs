//! Long sources, and links of many files, libraries and headers.

use fixtures::features::LINKER;
use harness::cl::Program;
use harness::cl::sys::*;
use harness::rules::prelude::*;
use harness::{Case, Result};

use super::answers::{BUILD_LOG, BUILD_STATUS, OPTIONS_OF_ANY_STEP};
use super::arguments::from_pieces;
use super::{Toolchain, case, family_case, seconds};

const LONG_SOURCE: Rule = Rule {
    id: "program.long_source",
    text: "A kernel of thousands of statements builds, and runs each of them in order.",
    section: api("clBuildProgram"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const MANY_INPUTS: Rule = Rule {
    id: "program.link.many_inputs",
    text: "Among hundreds of objects, libraries or embedded headers, each call reaches its own \
           definition.",
    section: api("clLinkProgram"),
    ..LONG_SOURCE
};

const START: &str = "kernel void probe(global uint *out) {\n    out[get_global_id(0)] = 1;\n";
const END: &str = "    out[get_global_id(0)] += get_global_id(0);\n}\n";

/// Where the files go that the probe calls into. Both functions get the number of files.
#[derive(Clone, Copy)]
struct Layout {
    in_libraries: fn(usize) -> usize,
    in_each_library: fn(usize) -> usize,
    /// Whether each declaration comes from an embedded header.
    has_headers: bool,
}

const ONE_LIBRARY: Layout =
    Layout { in_libraries: |files| files, in_each_library: |files| files, has_headers: false };

pub fn cases() -> Vec<Case> {
    let half = Layout {
        in_libraries: |files| files / 2,
        in_each_library: |files| (files / 2).isqrt(),
        has_headers: false,
    };
    vec![
        many("objects", Layout { in_libraries: |_| 0, ..ONE_LIBRARY })
            .about("Links up to 256 objects, and calls into each.")
            .khronos("test_compiler:multiple_files"),
        many("one_library", ONE_LIBRARY)
            .about("Links a library of up to 256 objects, and calls into each.")
            .khronos("test_compiler:multi_file_libraries")
            .khronos("test_compiler:compile_and_link_status_options_log"),
        many("libraries", Layout { in_each_library: usize::isqrt, ..ONE_LIBRARY })
            .about("Links up to 16 libraries of 16 objects, and calls into each object.")
            .khronos("test_compiler:multiple_libraries"),
        many("objects_and_libraries", half)
            .about("Links up to 256 objects, half of them through libraries, and calls into each.")
            .khronos("test_compiler:multiple_files_multiple_libraries"),
        many("headers", Layout { has_headers: true, ..ONE_LIBRARY })
            .about("Calls into up to 256 objects, each declared in its own embedded header.")
            .khronos("test_compiler:multiple_embedded_headers"),
        case("long_source", LONG_SOURCE, long_source)
            .about("Builds and runs a kernel of up to 4096 statements, each a string of its own.")
            .khronos("test_compiler:large_compile")
            .efforts(seconds(0.5), seconds(20.0)),
    ]
}

#[track_caller]
fn many(name: &str, layout: Layout) -> Case {
    family_case("link_many", name, MANY_INPUTS, move |tc| link_many(tc, layout))
        .also([BUILD_STATUS, OPTIONS_OF_ANY_STEP, BUILD_LOG])
        .requires([LINKER])
        .efforts(seconds(1.0), seconds(30.0))
}

/// A statement that cannot be left out or moved without changing the result.
fn step(number: usize) -> String {
    format!("    out[get_global_id(0)] = (out[get_global_id(0)] ^ {number}) * 3 + 1;\n")
}

fn after_steps(count: usize) -> u32 {
    (0..count as u32).fold(1, |value, number| (value ^ number).wrapping_mul(3).wrapping_add(1))
}

fn long_source(tc: &Toolchain<'_>) -> Result {
    for &lines in tc.by_depth::<&[usize]>(&[512], &[64, 128, 256, 512, 1024, 2048, 4096]) {
        tc.t.variant(format!("lines{lines}"), || {
            let mut pieces: Vec<String> = vec![START.into()];
            // A size that the compiler cannot know keeps it from folding the steps away.
            pieces.push("    out[get_global_id(0)] *= get_work_dim();\n".into());
            pieces.extend((0..lines).map(step).chain([END.into()]));
            let program = from_pieces(tc.context(), &pieces, &[])?;
            tc.build(&program, "")?;
            tc.expect_probe("the long kernel", &program, after_steps(lines))
        })?;
    }
    Ok(())
}

fn signature(number: usize) -> String {
    format!("kernel void step{number}(global uint *out)")
}

/// The object whose kernel calls those of `files` others.
fn caller(tc: &Toolchain<'_>, files: usize, has_headers: bool) -> Result<Program> {
    let (mut text, mut names, mut headers) = (String::new(), Vec::new(), Vec::new());
    for number in 0..files {
        let declaration = format!("extern {};\n", signature(number));
        if has_headers {
            names.push(format!("{}step{number}.h", "in/".repeat(number % 4)));
            headers.push(tc.source(&declaration)?);
            text += &format!("#include \"{}\"\n", names[number]);
        } else {
            text += &declaration;
        }
    }
    let calls: String = (0..files).map(|number| format!("    step{number}(out);\n")).collect();
    let program = tc.source(&format!("{text}{START}{calls}{END}"))?;
    tc.logged(&program, tc.arguments(&program, "").headers(&names, &headers).compile())?;
    Ok(program)
}

fn link_many(tc: &Toolchain<'_>, layout: Layout) -> Result {
    let scales: &[usize] = tc.by_depth(&[5], &[2, 4, 5, 8, 16, 32, 64, 128, 256]);
    let mut objects: Vec<Program> = Vec::new();
    for &files in scales {
        tc.t.variant(format!("scale{files}"), || {
            let (in_libraries, in_each) =
                ((layout.in_libraries)(files), (layout.in_each_library)(files));
            for number in objects.len()..files {
                let object =
                    tc.compiled(&format!("{} {{\n{}}}\n", signature(number), step(number)), "")?;
                tc.expect_status(&object, CL_BUILD_SUCCESS)?;
                objects.push(object);
            }
            let mut inputs = vec![caller(tc, files, layout.has_headers)?];
            for members in objects[..in_libraries].chunks(in_each) {
                let library = tc.linked(members, "-create-library")?;
                tc.expect_status(&library, CL_BUILD_SUCCESS)?;
                inputs.push(library);
            }
            let program = tc.linked(inputs.iter().chain(&objects[in_libraries..files]), "")?;
            tc.expect_build_info(&program, CL_BUILD_SUCCESS, (&OPTIONS_OF_ANY_STEP, ""))?;
            tc.expect_probe(&format!("a program of {files} files"), &program, after_steps(files))
        })?;
    }
    Ok(())
}
