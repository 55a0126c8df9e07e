//! The least kernel that prints: it has no parameters, and one call with a literal.

use fixtures::features::V3_1;
use harness::cl::NdRange;
use harness::rules::prelude::*;
use harness::{Case, Language, Requirement, Result, Source, Test};

use crate::common::{Line, claiming, here};

const LITERAL: Rule = Rule {
    id: "printf.literal",
    text: "A kernel without parameters has printed a literal by the time that its event is complete.",
    section: opencl_c("printf-output-synchronization"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

#[derive(Clone, Copy)]
struct Row {
    ty: &'static str,
    conversion: &'static str,
    literal: &'static str,
    printed: &'static str,
    /// Of the Khronos suite, whose kernels are of this kind.
    tests: &'static str,
    line: Line,
}

#[rustfmt::skip]
const ROWS: [Row; 6] = [
    Row { ty: "int", conversion: "%d", literal: "37", printed: "37", line: here(),
          tests: "int unsigned octal hexadecimal length_specifier char string format_string vector \
                  address_space mixed_format_random" },
    Row { ty: "long", conversion: "%ld", literal: "30000000000L", printed: "30000000000",
          line: here(), tests: "long length_specifier" },
    Row { ty: "size_t", conversion: "%zu", literal: "(size_t)37", printed: "37", line: here(),
          tests: "size_t ptrdiff_t" },
    Row { ty: "half", conversion: "%f", literal: "1.375h", printed: "1.375000", line: here(),
          tests: "half half_limits" },
    Row { ty: "float", conversion: "%f", literal: "1.375f", printed: "1.375000", line: here(),
          tests: "float float_limits mixed_format_random" },
    Row { ty: "double", conversion: "%f", literal: "1.375", printed: "1.375000", line: here(),
          tests: "double double_limits" },
];

pub fn cases() -> Vec<Case> {
    let case = |row: Row| {
        let source = Source::new(format!("kernel void OWN(print)(void) {{ {}; }}", row.call()));
        let (source, needs) = match row.ty {
            "half" => (source.extension("cl_khr_fp16"), Requirement::of_type_named("half")),
            "size_t" => (source.language(Language::Default).option("-cl-std=CL3.1"), Some(V3_1)),
            ty => (source, Requirement::of_type_named(ty)),
        };
        let case = Case::new(format!("printf.literal.{}", row.ty), LITERAL, move |t| row.run(t))
            .about(format!("Prints {} from a kernel without parameters.", row.literal))
            .call("printf")
            .declared_at(row.line)
            .family("printf.literal")
            .requires(needs)
            .program(source);
        claiming(case, "test_printf", row.tests)
    };
    ROWS.map(case).into()
}

impl Row {
    fn call(&self) -> String {
        format!("printf(\"{}\\n\", {})", self.conversion, self.literal)
    }

    fn run(&self, t: &Test<'_>) -> Result {
        let kernel = t.kernel("print")?;
        let printed = t.captured(|| {
            let event = t.launch(&kernel, &NdRange::of(&[1]), &[])?;
            t.queue.flush()?;
            Ok(event.wait()?)
        })?;
        t.expect_printed(self.call(), &printed, &[vec![format!("{}\n", self.printed)]])
    }
}
