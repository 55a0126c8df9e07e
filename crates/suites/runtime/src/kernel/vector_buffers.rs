//! Buffers of vectors of several types and widths, as the arguments of one kernel.

use fixtures::kernels::random_words;
use harness::cl::NdRange;
use harness::{Argument, Buffer, Case, Language, Result, Source, Test};

use super::arguments::BUFFERS;
use super::optional_types::type_name;
use super::values::{MIXED_SCALARS, MIXED_WIDTHS};

const ITEMS: usize = 1025;

pub fn cases() -> Vec<Case> {
    let source = Source::generated(|| (0..MIXED_SCALARS.len()).map(text).collect());
    let case = Case::new("kernel.argument.vector_buffers", BUFFERS, check)
        .about("Copies three buffers of vectors, each of another type and width, in one kernel.")
        .program(source.language(Language::Newest))
        .khronos("test_api:kernel_arg_multi_setup_random");
    vec![case]
}

/// The name and the size of the three types of a kernel. The kernels have each type once.
fn types(number: usize) -> [(String, usize); 3] {
    [0, 1, 2].map(|index| {
        let (scalar, bytes) = MIXED_SCALARS[(number + index) % MIXED_SCALARS.len()];
        let width = MIXED_WIDTHS[index];
        (type_name(scalar, width), bytes * width)
    })
}

fn text(number: usize) -> String {
    let [a, b, c] = types(number).map(|(name, _)| name);
    format!(
        "kernel void OWN(copy{number})(global {a} *in0, global {b} *in1, global {c} *in2,
                       global {a} *out0, global {b} *out1, global {c} *out2) {{
    size_t i = get_global_id(0);
    out0[i] = in0[i], out1[i] = in1[i], out2[i] = in2[i];
}}
"
    )
}

/// As floats they are normal numbers, which every device keeps as they are.
fn contents(t: &Test<'_>, stream: u64, bytes: usize) -> Vec<u8> {
    let words = random_words(t, stream, bytes.div_ceil(4));
    let normal = |word: &u32| (word & 0x8FFF_FFFF | 0x3000_0000).to_ne_bytes();
    words.iter().flat_map(normal).take(bytes).collect()
}

fn check(t: &Test<'_>) -> Result {
    (0..MIXED_SCALARS.len()).try_for_each(|number| {
        let (name, types) = (format!("copy{number}"), types(number));
        t.variant(&name, || {
            let values = [0, 1, 2].map(|at| contents(t, at as u64, types[at].1 * ITEMS));
            let inputs = values.iter().map(|bytes| t.input(bytes));
            let outputs = values.iter().map(|bytes| t.output(bytes.len()));
            let buffers: Vec<Buffer<u8>> = inputs.chain(outputs).collect::<Result<_>>()?;
            let arguments: Vec<&dyn Argument> = buffers.iter().map(|it| it as _).collect();
            t.launch(&t.kernel(&name)?, &NdRange::of(&[ITEMS]), &arguments)?;
            (0..3).try_for_each(|at| {
                let what = format!("the bytes of the copied {} vectors", types[at].0);
                t.go_on(t.expect_equal(what, &t.read(&buffers[3 + at])?, &values[at]))
            })
        })
    })
}
