//! Private variables, arrays, structs and pointers, and folding their values into the output.

use super::expression::Want;
use super::{Generator, OUT, Spread, Visible};
use crate::operation::Op;
use crate::tree::*;
use crate::types::{FLOAT_ONE, INT, Type, UINT};

impl Generator {
    pub(super) fn member(&mut self, array_one_in: u32) -> Member {
        let len = self.one_in(array_one_in).then(|| self.pick(&[2, 3, 4, 7]));
        Member { ty: self.some_type(), len }
    }

    pub(super) fn show(&mut self, name: Name, spread: Spread) {
        self.scope.visible.push(Visible { name, spread, is_counter: false });
    }

    pub(super) fn layout(&self, name: Name) -> Layout {
        self.kernel.variables[name].layout
    }

    /// A new variable for one value, which `show` has yet to put in scope.
    pub(super) fn single(&mut self, name: &str, ty: Type) -> Name {
        self.variable(name, Layout::single(ty), Storage::Private)
    }

    pub(super) fn declare_as(&mut self, value: Expr, spread: Spread) -> (Name, Statement) {
        let name = self.single("v#", value.ty);
        self.show(name, spread);
        (name, Statement::Declare(name, Whole::Values(vec![value])))
    }

    pub(super) fn declare(&mut self) -> Block {
        let (ty, spread) = (self.some_type(), self.some_spread(4));
        let value = self.value(ty, spread);
        vec![self.declare_as(value, spread).1]
    }

    /// Declares an array or a struct, or copies a struct.
    pub(super) fn aggregate(&mut self) -> Block {
        let structs = self.writable(|_, layout| layout == Layout::Struct);
        if structs.len() > 1 && self.one_in(2) {
            return vec![Statement::Set(self.pick(&structs), Whole::Struct(self.pick(&structs)))];
        }
        let (name, layout, types): (&str, Layout, Vec<Type>) = if self.one_in(2) {
            ("s#", Layout::Struct, self.kernel.members.iter().map(|member| member.ty).collect())
        } else {
            let array = self.member(1);
            ("a#", Layout::Plain(array), vec![array.ty; array.len.unwrap_or(1)])
        };
        let want = |ty: &Type| Want { ty: *ty, spread: Spread::Varying, depth: 0 };
        let given = &types[..=self.below(types.len())];
        let values = given.iter().map(|ty| self.expression(want(ty))).collect();
        let name = self.variable(name, layout, Storage::Private);
        self.show(name, Spread::Varying);
        vec![Statement::Declare(name, Whole::Values(values))]
    }

    /// The variables that any item may change at any time, as through a pointer.
    pub(super) fn writable(&self, suits: impl Fn(Name, Layout) -> bool) -> Vec<Name> {
        let free =
            self.scope.visible.iter().filter(|v| v.spread == Spread::Varying && !v.is_counter);
        // A pointer into a union would break the aliasing rules.
        let names = free.map(|v| v.name).filter(|name| self.layout(*name) != Layout::Union);
        names.filter(|name| suits(*name, self.layout(*name))).collect()
    }

    /// The members of a struct, the integers of a union, or else the variable itself.
    fn parts(&self, variable: Name) -> Vec<Place> {
        let part = |member: usize| Place { variable, member: Some(member), index: None };
        match self.layout(variable) {
            Layout::Plain(_) => vec![Place::whole(variable)],
            Layout::Struct => (0..self.kernel.members.len()).map(part).collect(),
            Layout::Union => {
                let all = (0..self.kernel.union_members.len()).map(part);
                all.filter(|part| !self.kernel.member_at(part).ty.is_float()).collect()
            }
        }
    }

    /// One value in these variables, of type `ty` if that is given.
    pub(super) fn place_among(
        &mut self,
        names: &[Name],
        ty: Option<Type>,
    ) -> Option<(Place, Type)> {
        let mut parts: Vec<Place> = names.iter().flat_map(|name| self.parts(*name)).collect();
        parts.retain(|part| ty.is_none_or(|ty| self.kernel.member_at(part).ty == ty));
        let part = self.pick_any(&parts)?;
        Some(self.element_of(part))
    }

    /// The part itself, if it is no array.
    pub(super) fn element_of(&mut self, part: Place) -> (Place, Type) {
        let Member { ty, len } = self.kernel.member_at(&part);
        let Some(len) = len else { return (part, ty) };
        // An index reads no array, which keeps it short.
        let outer = self.scope.clone();
        let is_single =
            |v: &Visible| matches!(self.layout(v.name), Layout::Plain(Member { len: None, .. }));
        self.scope.visible = outer.visible.iter().copied().filter(is_single).collect();
        let index = self.index(len, Spread::Varying);
        self.scope = outer;
        (part.at(index), ty)
    }

    /// Of the wanted type where there is one, but not always.
    pub(super) fn private_value(&mut self, want: Want) -> Option<Expr> {
        let suits = |v: &&Visible| v.spread == Spread::Uniform || want.spread == Spread::Varying;
        let names: Vec<Name> = self.scope.visible.iter().filter(suits).map(|v| v.name).collect();
        let ty = (!self.one_in(4)).then_some(want.ty);
        let (place, ty) =
            self.place_among(&names, ty).or_else(|| self.place_among(&names, None))?;
        Some(place.read(ty))
    }

    /// What a new pointer may point to.
    pub(super) fn target(&mut self) -> Option<(Layout, Place)> {
        if let Some(place) = self.own_element(None) {
            return Some((Layout::single(self.kernel.member_at(&place).ty), place));
        }
        let names = self.writable(|_, _| true);
        let name = self.pick_any(&names)?;
        if self.layout(name) == Layout::Struct && self.one_in(2) {
            return Some((Layout::Struct, Place::whole(name)));
        }
        self.place_among(&[name], None).map(|(place, ty)| (Layout::single(ty), place))
    }

    /// A place with this layout in a variable that was declared before `before`, and so outlives it.
    pub(super) fn target_like(&mut self, layout: Layout, before: Name) -> Option<Place> {
        match layout {
            Layout::Struct | Layout::Union => {
                let names = self.writable(|name, other| name < before && other == layout);
                self.pick_any(&names).map(Place::whole)
            }
            Layout::Plain(Member { ty, .. }) => {
                let names = self.writable(|name, _| name < before);
                self.own_element(Some(ty)).or_else(|| Some(self.place_among(&names, Some(ty))?.0))
            }
        }
    }

    pub(super) fn pointer(&mut self) -> Option<Block> {
        let pointers =
            self.writable(|name, _| self.kernel.variables[name].storage == Storage::Pointer);
        if let Some(name) = self.pick_any(&pointers).filter(|_| self.one_in(2)) {
            let target = self.target_like(self.layout(name), name)?;
            return Some(vec![Statement::Set(name, Whole::Address(target))]);
        }
        let (layout, target) = self.target()?;
        let name = self.variable("p#", layout, Storage::Pointer);
        self.show(name, Spread::Varying);
        Some(vec![Statement::Declare(name, Whole::Address(target))])
    }

    pub(super) fn assign(&mut self) -> Option<Block> {
        let spread = self.some_spread(5);
        let suits = |v: &&Visible| v.spread == spread && !v.is_counter;
        let names: Vec<Name> = self.scope.visible.iter().filter(suits).map(|v| v.name).collect();
        let (place, ty) = self.place_among(&names, None)?;
        Some(vec![self.update(place, ty, spread)])
    }

    /// Changes a place, mostly so that its old value still matters.
    pub(super) fn update(&mut self, place: Place, ty: Type, spread: Spread) -> Statement {
        if ty.width > 1 && self.one_in(4) {
            let (lane, value) = (Some(self.below(ty.width)), self.value(ty.with_width(1), spread));
            return Statement::Assign { place, lane, value };
        }
        let value = self.value(ty, spread);
        if ty.is_float() || self.one_in(3) {
            return place.assign(value);
        }
        let op = if ty.is_signed() { Op::Xor } else { self.pick(&[Op::Add, Op::Sub, Op::Xor]) };
        place.clone().assign(place.read(ty).with(op, value))
    }

    /// Folds every bit of a value into the item's word of the output.
    pub(super) fn observe(&self, mut value: Expr) -> Statement {
        if value.ty.is_float() {
            let (whole, scaled) = (INT.with_width(value.ty.width), 4 * FLOAT_ONE);
            let exact = Op::Saturate(crate::operation::Rounding::Zero);
            value = Expr::apply(exact, whole, [value.with_constant(Op::Mul, scaled)]);
        }
        let mut words = vec![value.clone()];
        if value.ty.bits == 64 {
            words.push(value.with_constant(Op::Shr, 32));
        }
        let out = Place::whole(OUT).at(Id::Gid.into());
        let mut sum = out.clone().read(UINT);
        for word in words {
            for lane in 0..word.ty.width {
                let scalar = match word.ty.width {
                    1 => word.clone(),
                    _ => {
                        Expr::apply(Op::Swizzle(vec![lane]), word.ty.with_width(1), [word.clone()])
                    }
                };
                sum = sum.with_constant(Op::Mul, 31).with(Op::Add, scalar.convert(UINT));
            }
        }
        out.assign(sum)
    }

    pub(super) fn observe_something(&mut self) -> Block {
        let want = Want { ty: UINT, spread: Spread::Varying, depth: 1 };
        let value = self.private_value(want).filter(|_| !self.one_in(3));
        let value = value.unwrap_or_else(|| self.expression(want));
        vec![self.observe(value)]
    }

    /// Observes the variables in scope, from the one at position `first`.
    pub(super) fn observe_all(&mut self, first: usize) -> Block {
        let names = self.scope.visible[first..].iter().map(|visible| visible.name);
        let own = names.filter(|name| self.kernel.variables[*name].storage == Storage::Private);
        let parts: Vec<Place> = own.flat_map(|name| self.parts(name)).collect();
        let observe = |part: Place| {
            let Member { ty, len } = self.kernel.member_at(&part);
            let Some(len) = len else { return self.observe(part.read(ty)) };
            let counter = self.single("i#", UINT);
            let index = Place::whole(counter).read(UINT);
            Statement::For {
                counter,
                start: Expr::constant(UINT, 0),
                condition: index.clone().compare(Op::Less, Expr::constant(UINT, len as i128)),
                next: index.clone().with_constant(Op::Add, 1),
                body: vec![self.observe(part.at(index).read(ty))],
            }
        };
        parts.into_iter().map(observe).collect()
    }
}
