//! Cases for the kernel language.

mod atomic;
mod common;
mod enqueue;
mod lang;
mod pipe;
mod printf;
mod subgroup;
mod vector;
mod workgroups;
mod workitem;

use fixtures::limits;

pub fn cases() -> Vec<harness::Case> {
    [
        workgroups::cases(),
        lang::cases(),
        workitem::cases(),
        vector::cases(),
        printf::cases(),
        atomic::cases(),
        subgroup::cases(),
        pipe::cases(),
        enqueue::cases(),
    ]
    .into_iter()
    .flatten()
    .map(harness::Case::alone_at_full_depth)
    .collect()
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::path::Path;

    /// OpenCL C has them only from 3.0, though most compilers take them before.
    fn variadic_macro(text: &str) -> Option<&str> {
        text.lines().find(|line| {
            let head = line.split_once("#define").and_then(|(_, rest)| rest.split_once(')'));
            head.is_some_and(|(head, _)| head.trim_end().ends_with("..."))
        })
    }

    #[test]
    fn no_program_has_a_variadic_macro() {
        assert!(variadic_macro("int a;\n#define F(a, ...) a").is_some());
        for case in super::cases() {
            for source in &case.programs {
                assert_eq!(variadic_macro(&source.render("")), None, "in {}", case.name);
            }
        }
    }

    /// With 32-bit addresses they need no extension.
    #[test]
    fn atomics_as_wide_as_addresses_ask_for_no_more() {
        use crate::limits::{ADDRESS_ATOMICS, WIDE_ATOMICS};

        let cases = super::cases();
        for name in ["lang.variable.atomic_sizes", "atomic.c11.fetch_add_sub.size_t"] {
            let requires = &cases.iter().find(|case| case.name == name).unwrap().requires;
            assert!(requires.contains(&ADDRESS_ATOMICS) && !requires.contains(&WIDE_ATOMICS[0]));
        }
    }

    /// Some cases make their programs only as they run.
    #[test]
    fn no_file_of_a_group_has_a_variadic_macro() -> std::io::Result<()> {
        for group in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("src"))? {
            let group = group?.path();
            if group.is_dir() {
                for file in fs::read_dir(group)? {
                    let file = file?.path();
                    assert_eq!(variadic_macro(&fs::read_to_string(&file)?), None, "in {file:?}");
                }
            }
        }
        Ok(())
    }
}
