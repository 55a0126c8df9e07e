//! Expressions in OpenCL C. Each has exactly its type in the tree, whatever C would promote.

use super::Printer;
use crate::need::Need;
use crate::operation::{Op, Spelling};
use crate::tree::{Expr, Id, Node, Place, Storage};
use crate::types::{Class, FLOAT_ONE, Type};

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Binding {
    Infix,
    Prefix,
    Postfix,
}

type Text = (String, Binding);

fn bound((text, binding): Text, least: Binding) -> String {
    if binding < least { format!("({text})") } else { text }
}

fn cast(ty: Type, text: Text) -> Text {
    match ty.width {
        1 => (format!("({ty}){}", bound(text, Binding::Prefix)), Binding::Prefix),
        _ => (format!("convert_{ty}({})", text.0), Binding::Postfix),
    }
}

pub fn literal(ty: Type, lane: i128) -> String {
    let suffix = match (ty.class, ty.bits) {
        (Class::Float, bits) => {
            let suffix = ["h", "f", ""][bits as usize / 32];
            return format!("{:?}{suffix}", lane as f64 / FLOAT_ONE as f64);
        }
        (Class::Signed, 32) if lane == ty.least() => return "INT_MIN".into(),
        (Class::Signed, 64) if lane == ty.least() => return "LONG_MIN".into(),
        (Class::Signed, 64) => "L",
        (Class::Unsigned, 32) => "u",
        (Class::Unsigned, 64) => "UL",
        _ => "",
    };
    if lane > 0xffff { format!("{lane:#x}{suffix}") } else { format!("{lane}{suffix}") }
}

impl Printer<'_> {
    pub(super) fn expression(&mut self, expr: &Expr) -> String {
        self.text(expr).0
    }

    pub(super) fn list(&mut self, exprs: &[Expr]) -> String {
        exprs.iter().map(|expr| self.expression(expr)).collect::<Vec<String>>().join(", ")
    }

    pub(super) fn place(&mut self, place: &Place, lane: Option<usize>) -> String {
        let text = self.place_text(place);
        match lane {
            Some(lane) => format!("{}.s{lane:x}", bound(text, Binding::Postfix)),
            None => text.0,
        }
    }

    fn place_text(&mut self, place: &Place) -> Text {
        let name = self.name(place.variable);
        let is_pointer = self.kernel.variables[place.variable].storage == Storage::Pointer;
        let mut text = match place.member {
            Some(member) => format!("{name}{}m{member}", if is_pointer { "->" } else { "." }),
            None if is_pointer => return (format!("*{name}"), Binding::Prefix),
            None => name,
        };
        if let Some(index) = &place.index {
            text += &format!("[{}]", self.expression(index));
        }
        (text, Binding::Postfix)
    }

    fn text(&mut self, expr: &Expr) -> Text {
        let ty = expr.ty;
        self.needs.extend(Need::of_type(ty));
        match &expr.node {
            Node::Constant(lanes) if ty.width > 1 => {
                let shown = if lanes.iter().all(|lane| *lane == lanes[0]) { 1 } else { ty.width };
                let lanes: Vec<String> = lanes[..shown].iter().map(|x| literal(ty, *x)).collect();
                (format!("({ty})({})", lanes.join(", ")), Binding::Prefix)
            }
            Node::Constant(lanes) => narrowed(ty, (literal(ty, lanes[0]), Binding::Prefix)),
            Node::Id(id) => self.id(*id),
            Node::Read(place) => self.place_text(place),
            Node::Apply(op, operands) => self.application(op, ty, operands),
        }
    }

    fn id(&mut self, id: Id) -> Text {
        let (function, dimension) = match id {
            Id::Local(dimension) => ("local_id", dimension),
            Id::Global(dimension) => ("global_id", dimension),
            Id::Group(dimension) => ("group_id", dimension),
            Id::Side(dimension) => ("local_size", dimension),
            Id::Size | Id::Lid | Id::Gid => {
                self.ids.insert(id);
                return (format!("{id:?}").to_lowercase(), Binding::Postfix);
            }
        };
        (format!("(uint)get_{function}({dimension})"), Binding::Prefix)
    }

    fn operand(&mut self, expr: &Expr) -> String {
        bound(self.text(expr), Binding::Prefix)
    }

    fn application(&mut self, op: &Op, ty: Type, operands: &[Expr]) -> Text {
        let first = &operands[0];
        match (op.spelling(ty), op) {
            (Spelling::Builtin(name), _) => {
                (format!("{name}({})", self.list(operands)), Binding::Postfix)
            }
            (Spelling::Prefix(sign), _) => {
                let operand = bound(self.text(first), Binding::Postfix);
                narrowed(ty, (format!("{sign}{operand}"), Binding::Prefix))
            }
            (Spelling::Infix(sign), _) => {
                // As an `int`, a narrow unsigned value could overflow.
                let may_overflow = ty.is_promoted() && matches!(op, Op::Mul | Op::Shl);
                let widen = if may_overflow && !ty.is_signed() { "(uint)" } else { "" };
                let (left, right) = (self.operand(first), self.operand(&operands[1]));
                narrowed(ty, (format!("{widen}{left} {sign} {right}"), Binding::Infix))
            }
            (_, Op::Choose) => {
                let [condition, yes, no] = [0, 1, 2].map(|index| self.operand(&operands[index]));
                narrowed(ty, (format!("{condition} ? {yes} : {no}"), Binding::Infix))
            }
            (_, Op::Swizzle(lanes)) => {
                let lanes: String = lanes.iter().map(|lane| format!("{lane:x}")).collect();
                (
                    format!("{}.s{lanes}", bound(self.text(first), Binding::Postfix)),
                    Binding::Postfix,
                )
            }
            (_, Op::Gather) => (format!("({ty})({})", self.list(operands)), Binding::Prefix),
            (_, Op::Saturate(mode)) => {
                let mode = ["_rte", "", "_rtp", "_rtn"][*mode as usize];
                let mode = if first.ty.is_float() { mode } else { "" };
                (format!("convert_{ty}_sat{mode}({})", self.expression(first)), Binding::Postfix)
            }
            _ => conversion(first.ty, ty, self.text(first)),
        }
    }
}

fn narrowed(ty: Type, text: Text) -> Text {
    if ty.is_promoted() { cast(ty, text) } else { text }
}

/// C leaves it to the implementation how a value wraps to a signed type, so that goes by bits.
fn conversion(from: Type, to: Type, text: Text) -> Text {
    if !to.is_signed() || from.is_float() || to.bits > from.bits {
        return cast(to, text);
    }
    let bits = if to.bits == from.bits { text } else { cast(to.unsigned(), text) };
    (format!("as_{to}({})", bits.0), Binding::Postfix)
}
