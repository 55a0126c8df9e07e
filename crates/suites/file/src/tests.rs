//! Whole files and folders, as far as that needs no driver.

use std::fs;

use harness::oracle::{Scalar, with_scalar};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use crate::argument::{Data, Input, Values};
use crate::script::Script;
use crate::{folder, syntax};

const EVERY_FORM: &str = include_str!("../../../../examples/every-form.program_test");
const IMAGE: &str = include_str!("../../../../examples/image-and-sampler.cl");
const ONE_TEST: &str = "/*!\n[config]\nkernel_name: k\n[test]\nname: t\n!*/ k";

fn folder_of(files: &[(&str, &str)]) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    folder
}

fn names(files: &[(&str, &str)]) -> Result<Vec<String>, String> {
    let folder = folder_of(files);
    let cases = crate::cases(&[folder.path().into()]).map_err(|error| error.to_string())?;
    Ok(harness::Catalog::new(cases).cases().iter().map(|case| case.name.clone()).collect())
}

#[track_caller]
fn expect_refusal(name: &str, text: &str, line: usize, cause: &str) {
    let error = names(&[(name, text)]).unwrap_err();
    assert!(error.contains(&format!("{name}:{line}: ")) && error.contains(cause), "{error}");
}

#[test]
fn files_as_people_save_them_read_like_clean_ones() {
    let read = |name: &str, bytes: &[u8]| {
        let folder = folder_of(&[]);
        fs::write(folder.path().join(name), bytes).unwrap();
        let files = folder::read(folder.path()).unwrap();
        // Blank lines move the others.
        let moved = regex::Regex::new(r#"(line|hash): \d+|real_path: "[^"]*"|\\n"#).unwrap();
        moved.replace_all(&format!("{files:?}"), "").into_owned()
    };
    for (name, text) in [("a.program_test", EVERY_FORM), ("a.cl", IMAGE)] {
        for saved in [
            text.replace('\n', "\r\n"),
            text.replace('\n', "\r"),
            format!("\u{feff}{text}"),
            text.replace('\n', " \t\n"),
            text.replace('\n', "\n\n"),
            text.trim_end().into(),
            format!("\u{feff}\r\n{}", text.replace('\n', " \r\n \r\n")),
        ] {
            assert_eq!(read(name, saved.as_bytes()), read(name, text.as_bytes()));
        }
        for bytes in [u16::to_le_bytes, u16::to_be_bytes] {
            let saved: Vec<u8> = format!("\u{feff}{text}").encode_utf16().flat_map(bytes).collect();
            assert_eq!(read(name, &saved), read(name, text.as_bytes()));
        }
    }
}

#[test]
fn a_star_before_each_line_of_a_header_hides_no_test() {
    let starred = ONE_TEST.replace('\n', "\n * ");
    assert_eq!(names(&[("a.cl", &starred)]).unwrap(), ["file.a.t"]);
}

#[test]
fn a_needless_backslash_swallows_no_key_or_section() {
    let text = "[config]\nkernel_name: k\n[test]\narg_in: 0 int 1 \\\n\narg_in: 1 int 2 \\\n[test]\nname: a \\";
    let tests = Script::parse(text, 1).unwrap().tests;
    assert_eq!((tests[0].arguments.len(), &*tests[1].name), (2, "a"));
}

#[test]
fn a_bad_key_or_argument_has_its_line_and_cause() {
    let image = "image_type 2d image_width 1 image_height 1 image_channel_order RGBA image_channel_data_type";
    for (lines, line, cause) in [
        ("globl_size: 1 1 1", 4, "no such key"),
        ("name:", 4, "has no value"),
        ("1 2 3", 4, "neither"),
        ("[tset]", 4, "no section"),
        ("[config]", 4, "already"),
        ("dimensions: 4", 4, "not one of 1, 2, 3"),
        ("dimensions: 2\nglobal_size: 4 0 0", 3, "each of 2 dimensions"),
        ("global_size: 0x100000001 0 0", 3, "limit of 2^32"),
        ("global_size: 2 2", 3, "add the line dimensions: 2"),
        ("arg_in: 1 int 1", 3, "no argument 0"),
        ("kernel_name: NULL", 3, "no kernel_name"),
        ("expect_test_fail: true", 3, "needs an arg_out"),
        ("expect_printed: 1 2", 4, "in double quotes"),
        ("expect_printed: \"a", 4, "in double quotes"),
        (r#"expect_printed: "\x41""#, 4, "with the escapes"),
        (r#"expect_printed: "\u0001""#, 4, "can hold neither"),
        (&format!("expect_printed: \"{}\"", "a".repeat(70_000)), 4, "limit of 64 KiB"),
        ("printed_in_any_order: true", 3, "needs an expect_printed"),
        ("arg_in: 0 int5 1", 4, "not a scalar or vector"),
        ("arg_in: 4096 int 1", 4, "limit of 4095"),
        ("arg_in: 0 buffer int3[2] 1 2 \\\n 3", 4, "needs 6 values, but has 3"),
        ("arg_in: 0 buffer int[0] repeat 1", 4, "empty"),
        ("arg_out: 0 buffer int[2] repeat 1 2 3", 4, "1 to 2 values, but has 3"),
        ("arg_in: 0 buffer long16[18446744073709551615] random", 4, "limit of 256 MiB"),
        (
            "arg_in: 0 buffer int[40000000] random\narg_in: 1 buffer int[40000000] random",
            3,
            "256 MiB",
        ),
        ("arg_in: 0 int 1\narg_in: 0 int 1", 5, "twice"),
        ("arg_in: 0 buffer int[1] 1 tolerance 1", 4, "only arg_out"),
        (
            "arg_in: 0 buffer int[2] 1 1\narg_out: 0 buffer int[1] 1",
            5,
            "8 bytes as an input, but 4",
        ),
        ("arg_out: 0 int 1", 4, "buffer or an image"),
        ("arg_out: 0 buffer int[1] random", 4, "NULL or random"),
        ("arg_out: 0 buffer int[1] 1 tolerance 1 ulp", 4, "floating-point"),
        ("arg_out: 0 buffer float[1] 1 tolerance -1", 4, "negative"),
        ("arg_in: 0 sampler filter_mode linear", 4, "in that order"),
        (&format!("arg_in: 0 image float 1 {image} FLOAT"), 4, "16 bytes, but the type has 4"),
        (&"[test]\n".repeat(10_000), 10_003, "limited to 10000"),
        ("[program source]\nx", 6, "line 4 gives a program too"),
    ] {
        let text = format!("[config]\nkernel_name: k\n[test]\n{lines}\n[program source]\nx");
        expect_refusal("a.program_test", &text, line, cause);
    }
}

#[test]
fn a_bad_file_has_its_line_and_cause() {
    for (name, text, line, cause) in [
        ("a.cl", "\n/*!\n[config]\n*/", 3, "closes with !*/"),
        ("a.cl", "/*!\n[config]\n!*/\n/*!\n[test]\n!*/", 5, "the one comment"),
        ("a.cl", "/*!\n * [config]\n * [test]\n */", 2, "closes with !*/"),
        ("a.cl", "/*! [config]\nkernel_name: k */", 1, "closes with !*/"),
        ("a.cl", "// arg_out: 0 buffer int[1] 1", 1, "the one comment"),
        ("a.cl", "/*!\n[config]\n[test]\nkernel_name: add\n!*/ add_int", 3, "no kernel \"add\""),
        ("a.cl", "// expect_printed: \"a\"", 1, "the one comment"),
        ("a.program_test", "[config]\nprogram_spirv_file: gone.spv", 2, "gone.spv"),
        ("a.cl", "/*\n# [config]\n*/", 2, "the one comment"),
        ("a.cl", "\n/*!\n[config]\ndevice_regex: (\n!*/", 4, "unclosed group"),
        ("a.cl", "/*!\n[config]\nexpect_build_fail: 1\n[test]\n!*/", 4, "no test can run"),
        ("a.cl", "/*!\n[config]\nclc_version_min: 1.2\n!*/", 3, "two digits"),
        ("a.cl", "/\0*\0!\0", 1, "UTF-8"),
        ("a.program_test", "[test]", 1, "must come first"),
        ("a.program_test", "[config]", 1, "no program"),
        ("a.program_test", "[config]\nprogram_source_file: gone.cl", 2, "gone.cl"),
        ("a.program_test", "[config]\nprogram_binary_file: .", 2, "not a plain file"),
    ] {
        expect_refusal(name, text, line, cause);
    }
}

#[test]
fn a_huge_file_is_refused() {
    let folder = folder_of(&[]);
    fs::File::create(folder.path().join("a.cl")).unwrap().set_len(17 << 20).unwrap();
    assert!(folder::read(folder.path()).unwrap_err().to_string().contains("limit of 16 MiB"));
}

#[test]
fn a_folder_gives_all_its_tests_or_all_its_errors() {
    let files = [
        ("z/b 1.0.cl", ONE_TEST),
        ("bare.cl", "/*! Only a comment. */"),
        ("a.program_test", "[config]\nprogram_source_file: z/part.cl"),
        ("z/part.cl", "NEEDS_OPTIONS"),
        ("._a.cl", "\0"),
        ("notes.txt", "[test]"),
    ];
    assert_eq!(names(&files).unwrap(), ["file.a.build", "file.bare.build", "file.b_1_0.t"]);
    let error = names(&[("a.cl", "[test]"), ("b.cl", ONE_TEST), ("c.cl", "")]).unwrap_err();
    assert!(error.contains("a.cl:1: ") && error.contains("c.cl: it is empty"), "{error}");
    assert!(names(&[("notes.txt", "")]).unwrap_err().contains("holds no"));
}

#[test]
fn files_of_one_stem_keep_their_names_beside_others() {
    let two = names(&[("x/a.cl", ONE_TEST), ("y/a.cl", ONE_TEST)]).unwrap();
    let three = names(&[("y/a.cl", ONE_TEST), ("x/a.cl", ONE_TEST), ("a.cl", ONE_TEST)]).unwrap();
    assert_eq!(two, three[1..]);
}

#[test]
fn several_paths_give_each_file_once_and_no_name_twice() {
    let folder = folder_of(&[("x/a.cl", ONE_TEST), ("x/b.cl", ONE_TEST), ("y/a.cl", ONE_TEST)]);
    let cases = |paths: &[&str]| {
        let paths: Vec<_> = paths.iter().map(|path| folder.path().join(path)).collect();
        let cases = crate::cases(&paths).map_err(|error| error.to_string())?;
        Ok::<Vec<_>, String>(cases.into_iter().map(|case| case.name).collect())
    };
    assert!(cases(&[]).unwrap().is_empty());
    assert_eq!(cases(&["x/b.cl", "y"]).unwrap(), ["file.b.t", "file.a.t"]);
    assert_eq!(cases(&["x", "y/../x/a.cl", "x"]).unwrap(), ["file.a.t", "file.b.t"]);
    let error = cases(&["x", "y", "gone"]).unwrap_err().replace('\\', "/");
    for part in ["x/a.cl and ", "y/a.cl both give the name file.a;", "gone"] {
        assert!(error.contains(part), "{error}");
    }
}

#[test]
fn printed_text_is_joined_and_keeps_its_spaces_and_hash_signs() {
    let text = |lines: &str| {
        let script = Script::parse(&format!("[config]\n[test]\nkernel_name: k\n{lines}"), 1);
        format!("{:?}", script.unwrap().tests[0].printed)
    };
    let whole = text(r##"expect_printed: " \"#1\\#2 \n""##);
    assert!(whole.contains(r##"" \"#1\\#2 \n""##), "{whole}");
    let lines =
        [r##"expect_printed: " \"#1\\" \ # "one"##, r##""#2" # two"##, r#"expect_printed: " \n""#];
    assert_eq!(text(&lines.join("\n")), whole);
}

/// The outline of a module of SPIR-V 1.2 with 64-bit addresses, whose kernel is `k`.
#[rustfmt::skip]
const OUTLINE: [u32; 18] = [
    0x0723_0203, 0x0001_0200, 0, 9, 0,
    3 << 16 | 14, 2, 2,
    4 << 16 | 15, 6, 1, b'k' as u32,
    5 << 16 | 54, 2, 1, 0, 3,
    1 << 16 | 56,
];

fn bytes_of(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

fn changed(at: usize, word: u32) -> Vec<u8> {
    let mut words = OUTLINE;
    words[at] = word;
    bytes_of(&words)
}

fn spirv_catalog(module: &[u8], test: &str) -> Result<harness::Catalog, String> {
    let text = format!("[config]\nprogram_spirv_file: m.spv\nkernel_name: k\n[test]\n{test}");
    let folder = folder_of(&[("a.program_test", &text)]);
    fs::write(folder.path().join("m.spv"), module).unwrap();
    let cases = crate::cases(&[folder.path().into()]).map_err(|error| error.to_string())?;
    Ok(harness::Catalog::new(cases))
}

#[test]
fn a_module_in_either_byte_order_says_what_it_requires() {
    for order in [u32::to_le_bytes, u32::to_be_bytes] {
        let catalog = spirv_catalog(&OUTLINE.map(order).concat(), "").unwrap();
        let case = &catalog.cases()[0];
        let needs: Vec<String> = case.requires.iter().map(ToString::to_string).collect();
        assert_eq!(needs, ["OpenCL 1.2", "SPIR-V 1.2", "64-bit addresses", "a compiler"]);
        assert_eq!(case.modules[0].bytes(64), OUTLINE.map(u32::to_ne_bytes).concat());
    }
}

#[test]
fn a_malformed_module_is_named_with_its_cause() {
    let whole = bytes_of(&OUTLINE);
    let cuts = (0..whole.len()).filter(|len| *len != 32).map(|len| (whole[..len].to_vec(), ""));
    for (module, cause) in cuts.chain([
        (b"OpCapability Kernel".to_vec(), "spirv-as"),
        (changed(1, 7), "0x7 where the version"),
        (changed(5, 14), "at word 5 claims 0 words"),
        (changed(6, 0), "not for OpenCL"),
    ]) {
        let error = spirv_catalog(&module, "").err().unwrap();
        assert!(
            ["a.program_test:2: ", "m.spv: ", cause].iter().all(|part| error.contains(part)),
            "{error}"
        );
    }
    let error = spirv_catalog(&whole, "kernel_name: other").err().unwrap();
    assert!(error.contains("a.program_test:4: the program has no kernel \"other\""), "{error}");
}

#[test]
fn the_fingerprint_covers_a_file_and_the_program_that_it_names() {
    let fingerprint = |module: &[u8], test| spirv_catalog(module, test).unwrap().fingerprint();
    let first = fingerprint(&bytes_of(&OUTLINE), "");
    assert_eq!(first, fingerprint(&bytes_of(&OUTLINE), ""));
    assert_ne!(first, fingerprint(&changed(3, 10), ""));
    assert_ne!(first, fingerprint(&bytes_of(&OUTLINE), "global_size: 2"));
}

/// Words of the format, and words that parsers trip on.
fn word() -> impl Strategy<Value = String> {
    let own: Vec<&str> = [EVERY_FORM, IMAGE].into_iter().flat_map(str::split_whitespace).collect();
    let odd = "0 -1 4294967296 18446744073709551615 1e999 0x1p-99999 0x nan \\ # : [ ] é /*! !*/ \n \r  \
               int[0] long16[9999999999] [test] [config] tolerance repeat NULL";
    let odd: Vec<&str> = odd.split(' ').collect();
    prop_oneof![
        select(own).prop_map(String::from),
        select(odd).prop_map(String::from),
        any::<char>().prop_map(String::from)
    ]
}

fn parse(text: &str) -> Result<Script, syntax::Malformed> {
    let text = syntax::clean(text.as_bytes())?;
    match syntax::header(&text) {
        Ok(Some((line, header))) => Script::parse(&header, line),
        _ => Script::parse(&text, 1),
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_damaged_file_is_refused_at_a_line_or_can_be_laid_out(
        text in select(&[EVERY_FORM, IMAGE][..]),
        changes in prop::collection::vec((any::<Index>(), word()), 1..4),
    ) {
        let mut words: Vec<&str> = text.split(' ').filter(|word| !word.is_empty()).collect();
        for (place, word) in &changes {
            *place.get_mut(&mut words) = word;
        }
        let text = words.join(" ");
        let tests = match parse(&text) {
            Ok(script) => script.tests,
            Err(error) => {
                prop_assert!((1..=text.lines().count()).contains(&error.line), "{error}");
                return Ok(());
            }
        };
        for argument in tests.iter().flat_map(|test| test.arguments.values()) {
            if let Some(Input::Data(Data { layout, values: Values::Pattern(pattern), .. })) = &argument.input {
                prop_assert_eq!(layout.fill(pattern).len(), argument.bytes());
            }
            let Some(output) = &argument.output else { continue };
            for &bits in &output.pattern {
                let span = output.tolerance.span(output.layout.scalar, bits);
                let accepts_itself = with_scalar!(output.layout.scalar, T => {
                    span.is_none_or(|span| span.allowed::<T>().contains(T::with_bits(bits)))
                });
                prop_assert!(accepts_itself);
            }
        }
    }

    #[test]
    fn any_titles_give_distinct_names(titles in prop::collection::vec("[a+ .é2-]{0,3}", 0..12)) {
        let names = crate::names::unique(titles.iter().map(|title| (&**title, &**title)));
        let case = |name| harness::Case::new(format!("file.{name}"), harness::rules::general::VALID_CALL, |_| Ok(()));
        prop_assert_eq!(harness::Catalog::new(names.iter().map(case).collect()).cases().len(), titles.len());
    }
}
