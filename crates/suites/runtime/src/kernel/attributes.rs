//! The attributes that a kernel was declared with.

use fixtures::kernels::CommonProgram;
use fixtures::query::Answer;
use harness::cl::named;
use harness::cl::sys::*;
use harness::rules::prelude::*;
use harness::{Case, Depth, Effort, Language, Result, Source, Test};

use super::expect_text;
use super::optional_types::{TYPE_GROUPS, TypeGroup};

const NONE_IS_LOST: Rule = Rule {
    id: "kernel.attributes.none_is_lost",
    text: "Spaces aside, CL_KERNEL_ATTRIBUTES holds each size that the kernel was declared with, \
           and each hint of an unsigned or floating-point vector.",
    khronos: Khronos::Also,
    ..AS_DECLARED
};

const AS_DECLARED: Rule = Rule {
    id: "kernel.attributes.as_declared",
    text: "CL_KERNEL_ATTRIBUTES holds each attribute of the kernel as it was written inside \
           __attribute__((...)).",
    section: api("CL_KERNEL_ATTRIBUTES"),
    binds: Binds::Always,
    harm: Harm::Detail,
    khronos: Khronos::Not,
};

const SPACES: Rule = Rule {
    id: "kernel.attributes.spaces",
    text: "In CL_KERNEL_ATTRIBUTES, nothing but spaces stands between the attributes.",
    section: api("CL_KERNEL_ATTRIBUTES"),
    binds: Binds::Always,
    harm: Harm::Detail,
    khronos: Khronos::Not,
};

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
    Source::generated(move || TYPE_GROUPS.iter().map(kernels).collect()).language(Language::Newest)
}

pub fn cases() -> Vec<Case> {
    let effort = |seconds: f64| Effort { seconds, ..Effort::SMALL };
    let case = Case::new("kernel.attributes", AS_DECLARED, check)
        .also([SPACES, NONE_IS_LOST])
        .about("Asks for the attributes of kernels that have up to three, in several orders.")
        .call("clGetKernelInfo")
        .needing_source()
        .efforts(effort(0.3), effort(5.0))
        .common_program(source(Depth::Quick))
        .program(source(Depth::Full))
        .khronos("test_api:kernel_attributes");
    vec![case]
}

fn check(t: &Test<'_>) -> Result {
    let program = if t.depth < Depth::Full { 1 } else { 2 };
    for group in TypeGroup::of_device(t)? {
        for (number, list) in lists(group, t.depth).iter().enumerate() {
            let name = format!("{}_{number}", group.name);
            t.variant(&name, || {
                let (kernel, query) = (t.kernel_of(program, &name)?, named!(CL_KERNEL_ATTRIBUTES));
                if list.is_empty() {
                    return expect_text(t, "a kernel without attributes", &kernel, query, "");
                }
                let answer = Answer::ask(t, &kernel, query)?;
                list.iter().try_for_each(|attribute| t.go_on(expect_attribute(&answer, attribute)))
            })?;
        }
    }
    Ok(())
}

fn expect_attribute(answer: &Answer<'_>, attribute: &str) -> Result {
    let (text, broken) = (answer.text(), broken_rule(&answer.text(), attribute));
    let how =
        if broken == Some(SPACES) { "apart from the others by spaces" } else { "as declared" };
    answer.t.under(&broken.unwrap_or(AS_DECLARED), || {
        answer.must(format_args!("hold {attribute} {how}, but is {text:?}"), broken.is_none())
    })
}

fn broken_rule(text: &str, attribute: &str) -> Option<Rule> {
    let is_wrapped = text.contains(&format!("({attribute}"));
    match text.split(' ').any(|word| word == attribute) {
        true => None,
        false if text.contains(attribute) && !is_wrapped => Some(SPACES),
        false if !text.replace(' ', "").contains(attribute) && survives_spirv(attribute) => {
            Some(NONE_IS_LOST)
        }
        false => Some(AS_DECLARED),
    }
}

/// SPIR-V keeps no sign for a hint, and drivers differ on whether a scalar is a vector of one.
fn survives_spirv(attribute: &str) -> bool {
    attribute.strip_prefix("vec_type_hint(").is_none_or(|hint| {
        let is_signed = ["char", "short", "int", "long"].iter().any(|it| hint.starts_with(it));
        !is_signed && hint.contains(|c: char| c.is_ascii_digit())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_comma_between_attributes_is_not_a_missing_attribute() {
        for (text, broken) in [
            ("b(3) a(1,2)", None),
            ("b(3),a(1,2)", Some(SPACES)),
            ("a(1,2), b(3)", Some(SPACES)),
            ("__attribute__((a(1,2)))", Some(AS_DECLARED)),
            ("a(1, 2 )", Some(AS_DECLARED)),
            ("b(3)", Some(NONE_IS_LOST)),
        ] {
            assert_eq!(broken_rule(text, "a(1,2)"), broken, "{text}");
        }
    }
}
