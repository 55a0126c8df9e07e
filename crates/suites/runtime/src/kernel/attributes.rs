//! The attributes that a kernel was declared with.

use harness::cl::sys::*;
use harness::cl::{Info, named};
use harness::{Case, Depth, Effort, Result, Source, Test};

use super::optional_types::{TYPE_GROUPS, TypeGroup};
use super::{QUERIES, Sharing, expect_text};

/// They have no spaces, so each must come back as one word.
const SIZES: [&str; 2] = ["work_group_size_hint(4,3,2)", "reqd_work_group_size(1,1,1)"];

/// Which attributes a kernel has, in order: 2 is the hint of a type.
const ORDERS: [&[usize]; 6] = [&[2], &[0, 2], &[2, 1], &[2, 0, 1], &[0, 1, 2], &[1, 2, 0]];

/// The attributes of each kernel. At quick depth every fifth type has one order.
fn lists(group: &TypeGroup, depth: Depth) -> Vec<Vec<String>> {
    let mut lists: Vec<Vec<String>> = Vec::new();
    if group.name == "core" {
        let orders: [&[usize]; 4] = [&[], &[0], &[1], &[1, 0]];
        lists.extend(orders.map(|order| order.iter().map(|which| SIZES[*which].into()).collect()));
    }
    for (index, name) in group.types().iter().enumerate() {
        let all = [SIZES[0].into(), SIZES[1].into(), format!("vec_type_hint({name})")];
        for (number, order) in ORDERS.iter().enumerate() {
            if depth == Depth::Full || (index % 5 == 1 && index / 5 % ORDERS.len() == number) {
                lists.push(order.iter().map(|which| all[*which].clone()).collect());
            }
        }
    }
    lists
}

fn source(depth: Depth) -> Source {
    let kernels = move |group: &TypeGroup| {
        let mut text = String::new();
        for (number, list) in lists(group, depth).iter().enumerate() {
            text.extend(list.iter().map(|attribute| format!("__attribute__(({attribute}))\n")));
            text += &format!("kernel void {}_{number}(void) {{}}\n", group.name);
        }
        group.guard(&text)
    };
    Source::generated(move || TYPE_GROUPS.iter().map(kernels).collect())
}

pub fn cases() -> Vec<Case> {
    let case = Case::new("kernel.attributes", QUERIES, check).needing_source().efforts(
        Effort { seconds: 0.3, ..Effort::SMALL },
        Effort { seconds: 5.0, ..Effort::SMALL },
    );
    vec![
        case.sharing(source(Depth::Quick))
            .program(source(Depth::Full))
            .claims(&["kernel_attributes"]),
    ]
}

fn check(t: &Test<'_>) -> Result {
    let (program, query) =
        (if t.depth == Depth::Quick { 1 } else { 2 }, named!(CL_KERNEL_ATTRIBUTES));
    for group in &TYPE_GROUPS {
        if !group.is_there(t)? {
            continue;
        }
        for (number, list) in lists(group, t.depth).iter().enumerate() {
            let name = format!("{}_{number}", group.name);
            t.variant(&name, || {
                let kernel = t.kernel_of(program, &name)?;
                if list.is_empty() {
                    return expect_text(t, "a kernel without attributes", &kernel, query, "");
                }
                let (found, what) = (
                    kernel.info_list::<u8>(query)?,
                    format!("{} {:?}", query.name, kernel.text(query)?),
                );
                list.iter().try_for_each(|attribute| t.expect_word(&what, found.view(), attribute))
            })?;
        }
    }
    Ok(())
}
