//! Calls of work-group and sub-group functions.

use harness::oracle::collective::Form;

use super::{Printer, atomic_name};
use crate::need::Need;
use crate::operation::Op;
use crate::tree::{Collective, Expr, Id, Place};

/// What follows `work_group_` or `sub_group_`.
pub fn collective_name(function: &Collective) -> String {
    let name = match function {
        Collective::Combine(Form::Reduce, op) => format!("reduce_{op:?}"),
        Collective::Combine(Form::InclusiveScan, op) => format!("scan_inclusive_{op:?}"),
        Collective::Combine(Form::ExclusiveScan, op) => format!("scan_exclusive_{op:?}"),
        _ => format!("{function:?}"),
    };
    name.to_lowercase()
}

/// A vote may give any value but zero for true.
fn call(scope: &str, function: &Collective, arguments: &str) -> String {
    let test = if function.is_vote() { " != 0" } else { "" };
    format!("{scope}_{}({arguments}){test}", collective_name(function))
}

impl Printer<'_> {
    pub(super) fn work_group(&mut self, function: &Collective, operands: &[Expr]) -> String {
        self.needs.insert(Need::WorkGroups);
        let mut arguments = vec![operands[0].clone()];
        if let Some(mut number) = operands.get(1).cloned() {
            for dimension in 0..self.kernel.group.len() - 1 {
                arguments.push(number.clone().with(Op::Rem, Id::Side(dimension).into()));
                number = number.with(Op::Div, Id::Side(dimension).into());
            }
            arguments.push(number);
        }
        call("work_group", function, &self.list(&arguments))
    }

    pub(super) fn sub_group(
        &mut self,
        function: &Collective,
        place: &Place,
        value: &Expr,
        depth: usize,
    ) {
        self.needs.insert(Need::SubGroups);
        let (value, place) = (self.expression(value), self.place(place, None));
        let pass_on = |part: &str| format!("{}(&{place}, {part})", atomic_name(&function.atomic()));
        let gather = match function {
            Collective::Broadcast => format!(
                "for (uint lane = 0; lane <= last; lane++) part += {};",
                call("sub_group", function, "own, lane")
            ),
            _ => format!("part = {};", call("sub_group", function, "own")),
        };
        let atomics = match function {
            Collective::Combine(Form::ExclusiveScan, _) => pass_on("part") + ", " + &pass_on("own"),
            _ => pass_on("part"),
        };
        self.line(depth, "{");
        self.line(depth + 1, &format!("uint own = {value};"));
        self.line(depth + 1, "uint part = 0, last = get_sub_group_size() - 1;");
        self.line(depth + 1, &gather);
        self.line(depth + 1, &format!("if (get_sub_group_local_id() == last) {atomics};"));
        self.line(depth, "}");
    }
}
