//! Each command just past the sizes at which drivers change their ways: from copying into the
//! command stream, to staging, to pinning, to cutting a transfer into pieces.

use fixtures::sequence::{
    Class, Extent, Form, OPERATIONS, Operation, QueueKind, Request, Sequence,
};
use harness::rules::prelude::*;
use harness::{Case, Effort, Result, Rng, Test};

use super::taking_memory;

const ANY_SIZE: Rule = Rule {
    id: "limits.size.any_size",
    text: "A command moves every byte of its region and no others, however large the region is \
           and however many rows or slices it has.",
    section: api("_memory_objects"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Not,
};

const THRESHOLDS: [(&str, usize); 4] =
    [("64kib", 64 << 10), ("1mib", 1 << 20), ("16mib", 16 << 20), ("64mib", 64 << 20)];

/// Past what 16 bits can count.
const MANY: usize = 65_543;

pub fn cases() -> Vec<Case> {
    let effort = Effort { seconds: 0.5, memory_mib: 600, ..Effort::SMALL };
    let case = |operation: &'static Operation| {
        let about = format!("Does {} on just over 64 KiB, 1, 16 and 64 MiB.", operation.name);
        operation.case("limits.size", ANY_SIZE, sizes).about(about).efforts(effort, effort)
    };
    OPERATIONS.iter().map(case).collect()
}

struct Size {
    name: String,
    /// Of the images. Other memory is plain.
    form: Option<Form>,
    bytes: usize,
    extent: Extent,
}

fn sizes_for(operation: &Operation) -> Vec<Size> {
    let size = |name: &str, form: Option<&str>, bytes: usize, extent: Extent| Size {
        name: name.into(),
        form: form.map(Form::named),
        bytes,
        extent,
    };
    // Origins and pitches take their share.
    let has_rows = operation.uses_image() || operation.kind().is_rect();
    let room = |bytes: usize| bytes + if has_rows { bytes / 4 + (8 << 10) } else { 4099 };
    let mut sizes: Vec<Size> = THRESHOLDS
        .map(|(name, bytes)| size(&format!("plain-{name}"), None, room(bytes), Extent::Most))
        .into();
    if operation.kind().is_rect() {
        sizes.push(size("many_rows", None, 16 << 20, Extent::Exactly([5, MANY, 1])));
        sizes.push(size("many_slices", None, 16 << 20, Extent::Exactly([5, 1, MANY])));
    }
    if operation.uses(Class::Image) {
        sizes.push(size("3d-16mib", Some("3d"), room(16 << 20), Extent::Most));
        sizes.push(size("1d_buffer-1mib", Some("1d_buffer"), room(1 << 20), Extent::Most));
    }
    sizes
}

fn sequence_of(operation: &'static Operation, size: &Size, seed: u64) -> Sequence {
    let mut sequence = Sequence::new(&[QueueKind::InOrder], seed);
    let forms = operation.classes().map(|class| size.form.filter(|_| class == Some(Class::Image)));
    let request = sequence.request(operation, forms, size.bytes);
    sequence.add_step(&mut Rng::with_seed(1), Request { extent: size.extent, ..request });
    sequence
}

fn sizes(t: &Test<'_>, operation: &'static Operation) -> Result {
    sizes_for(operation).iter().try_for_each(|size| {
        t.variant(&size.name, || {
            let sequence = sequence_of(operation, size, t.rng(0).u64(..));
            taking_memory(t, 2 * size.bytes as u64, || sequence.check(t))
        })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_region_is_as_large_as_its_name_says() {
        for operation in OPERATIONS {
            for size in sizes_for(operation) {
                let region = sequence_of(operation, &size, 0).steps[0].region;
                let bytes =
                    region.iter().product::<usize>() * if operation.uses_image() { 4 } else { 1 };
                let is_past = match THRESHOLDS.iter().find(|it| size.name.ends_with(it.0)) {
                    Some((_, threshold)) => bytes > *threshold,
                    None => region.contains(&MANY),
                };
                assert!(is_past, "{} {}: {region:?}", operation.name, size.name);
            }
        }
    }
}
