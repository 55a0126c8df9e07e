//! Work-group and sub-group functions, where all items of the group are present.

use harness::oracle::collective::Form;

use super::{Generator, Spread, float};
use crate::operation::Op;
use crate::tree::*;
use crate::types::{Type, UINT};

impl Generator {
    fn collective(&mut self) -> Collective {
        let form = self.pick(&[Form::Reduce, Form::InclusiveScan, Form::ExclusiveScan]);
        match self.below(8) {
            0 => self.pick(&[Collective::All, Collective::Any]),
            1 | 2 => Collective::Broadcast,
            _ => Collective::Combine(form, self.pick(&[Op::Add, Op::Add, Op::Min, Op::Max])),
        }
    }

    fn predicate(&mut self) -> Expr {
        let spread = self.some_spread(4);
        if self.one_in(2) { self.guard() } else { self.condition(spread, 1) }
    }

    pub(super) fn work_group(&mut self) -> Block {
        let mut ty = self.some_type().with_width(1);
        if ty.is_promoted() {
            ty = Type { bits: 32, ..ty };
        }
        let function = match self.collective() {
            // The identity of the others is infinite.
            Collective::Combine(Form::ExclusiveScan, _) if ty.is_float() => {
                Collective::Combine(Form::ExclusiveScan, Op::Add)
            }
            function => function,
        };
        let value = self.value(ty, Spread::Varying);
        let operands = match &function {
            Collective::All | Collective::Any => vec![self.predicate()],
            Collective::Broadcast => vec![value, self.less_than(Id::Size.into(), Spread::Uniform)],
            Collective::Combine(_, Op::Add) if ty.is_signed() => {
                vec![value.with_constant(Op::Shr, 8)]
            }
            Collective::Combine(..) => vec![value],
        };
        let spread = match function {
            Collective::Combine(Form::InclusiveScan | Form::ExclusiveScan, _) => Spread::Varying,
            _ => self.some_spread(2),
        };
        let ty = operands[0].ty;
        let (result, declaration) = self.declare_as(Expr::constant(ty, 0), spread);
        let (place, value) = (Place::whole(result), Place::whole(result).read(ty));
        let mut block = vec![declaration, Statement::WorkGroup { function, operands, result }];
        block.push(self.observe(value.clone()));
        block.extend(ty.is_float().then(|| place.assign(float::clamped(value, ty))));
        block
    }

    /// Each call has a word of its own for each group, which starts where any operand changes it.
    pub(super) fn sub_group(&mut self) -> Block {
        let function = self.collective();
        let value = match function.is_vote() {
            true => self.predicate().convert(UINT),
            false => self.value(UINT, Spread::Varying),
        };
        let parts = self.parts.unwrap_or_else(|| self.buffer("parts", Vec::new()));
        self.parts = Some(parts);
        let groups = self.kernel.group_count();
        let Variable { layout, storage: Storage::Global(words), .. } =
            &mut self.kernel.variables[parts]
        else {
            unreachable!("it is a buffer")
        };
        let first = words.len();
        words.resize(first + groups, if function.atomic() == Op::Min { u32::MAX } else { 0 });
        *layout = Layout::Plain(Member { ty: UINT, len: Some(words.len()) });
        let group = Expr::from(Id::Gid).with(Op::Div, Id::Size.into());
        let place = Place::whole(parts).at(group.with_constant(Op::Add, first as i128));
        vec![Statement::SubGroup { function, place, value }]
    }
}
