//! Long sources, and links of many files, libraries and headers.

use harness::cl::Program;
use harness::cl::sys::*;
use harness::{Case, Result};

use super::call::from_pieces;
use super::needs::LINKER;
use super::{BUILDING, Declare, LINKING, Site, case, row};

const START: &str = "kernel void probe(global uint *out) {\n    out[get_global_id(0)] = 1;\n";
const END: &str = "    out[get_global_id(0)] += get_global_id(0);\n}\n";

/// How many files there are, how many of them go into libraries, and how many into each.
type Shape = (usize, usize, usize);

/// A name, the shape for a scale, whether declarations come from headers, and claims.
type Layout = (&'static str, fn(usize) -> Shape, bool, &'static str);

const LAYOUTS: [Layout; 5] = [
    ("objects", |scale| (scale, 0, 1), false, "multiple_files"),
    (
        "one_library",
        |scale| (scale, scale, scale),
        false,
        "multi_file_libraries compile_and_link_status_options_log",
    ),
    ("libraries", |scale| (scale, scale, scale.isqrt()), false, "multiple_libraries"),
    (
        "objects_and_libraries",
        |scale| (scale, scale / 2, (scale / 2).isqrt()),
        false,
        "multiple_files_multiple_libraries",
    ),
    ("headers", |scale| (scale, scale, scale), true, "multiple_embedded_headers"),
];

pub fn cases() -> Vec<Case> {
    let many = |layout: Layout| {
        row("link_many", layout.0, LINKING, move |s| link_many(s, layout))
            .requires([LINKER])
            .claiming(layout.3)
            .taking(1.0, 30.0)
    };
    let long =
        case("long_source", BUILDING, long_source).claiming("large_compile").taking(0.5, 20.0);
    LAYOUTS.map(many).into_iter().chain([long]).collect()
}

/// A statement that cannot be left out or moved without changing the result.
fn step(number: usize) -> String {
    format!("    out[get_global_id(0)] = (out[get_global_id(0)] ^ {number}) * 3 + 1;\n")
}

fn after_steps(count: usize) -> u32 {
    (0..count as u32).fold(1, |value, number| (value ^ number).wrapping_mul(3).wrapping_add(1))
}

fn long_source(s: &Site<'_>) -> Result {
    for &lines in s.by_depth::<&[usize]>(&[512], &[64, 128, 256, 512, 1024, 2048, 4096]) {
        s.t.variant(format!("lines{lines}"), || {
            let mut pieces: Vec<String> = vec![START.into()];
            // A size that the compiler cannot know keeps it from folding the steps away.
            pieces.push("    out[get_global_id(0)] *= get_work_dim();\n".into());
            pieces.extend((0..lines).map(step).chain([END.into()]));
            let program = from_pieces(s.context, &pieces, &[])?;
            s.build(&program, "")?;
            s.expect_probe("the long kernel", &program, after_steps(lines))
        })?;
    }
    Ok(())
}

fn signature(number: usize) -> String {
    format!("kernel void step{number}(global uint *out)")
}

/// The object whose kernel calls those of `files` others.
fn caller(s: &Site<'_>, files: usize, has_headers: bool) -> Result<Program> {
    let (mut text, mut names, mut headers) = (String::new(), Vec::new(), Vec::new());
    for number in 0..files {
        let declaration = format!("extern {};\n", signature(number));
        if has_headers {
            names.push(format!("{}step{number}.h", "in/".repeat(number % 4)));
            headers.push(s.source(&declaration)?);
            text += &format!("#include \"{}\"\n", names[number]);
        } else {
            text += &declaration;
        }
    }
    let calls: String = (0..files).map(|number| format!("    step{number}(out);\n")).collect();
    let program = s.source(&format!("{text}{START}{calls}{END}"))?;
    s.logged(&program, s.call(&program, "").headers(&names, &headers).compile())?;
    Ok(program)
}

fn link_many(s: &Site<'_>, (_, shape, has_headers, _): Layout) -> Result {
    let scales: &[usize] = s.by_depth(&[5], &[2, 4, 5, 8, 16, 32, 64, 128, 256]);
    let mut objects: Vec<Program> = Vec::new();
    for &scale in scales {
        s.t.variant(format!("scale{scale}"), || {
            let (files, in_libraries, in_each) = shape(scale);
            for number in objects.len()..files {
                let object =
                    s.compiled(&format!("{} {{\n{}}}\n", signature(number), step(number)), "")?;
                s.expect_status(&object, CL_BUILD_SUCCESS)?;
                objects.push(object);
            }
            let mut inputs = vec![caller(s, files, has_headers)?];
            for members in objects[..in_libraries].chunks(in_each) {
                let library = s.linked(members, "-create-library")?;
                s.expect_status(&library, CL_BUILD_SUCCESS)?;
                inputs.push(library);
            }
            let program = s.linked(inputs.iter().chain(&objects[in_libraries..files]), "")?;
            s.expect_record(&program, CL_BUILD_SUCCESS, "")?;
            s.expect_probe(&format!("a program of {files} files"), &program, after_steps(files))
        })?;
    }
    Ok(())
}
