//! Writes the code that moves halves in each address space and at each alignment.

use harness::cl::POISON;

use crate::sweep::{Form, WIDTHS, suffix};

/// Tells `vload_half` and `vstore_half` from `vloada_half` and `vstorea_half`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Layout {
    Packed,
    Aligned,
}

impl Layout {
    pub fn letter(self) -> &'static str {
        if self == Layout::Aligned { "a" } else { "" }
    }

    /// The aligned functions have no scalar form.
    pub fn widths(self) -> impl Iterator<Item = usize> {
        WIDTHS.into_iter().filter(move |width| *width > 1 || self == Layout::Packed)
    }
}

/// Vector number `offset` of an array that starts `skew` elements late. Both are OpenCL C.
#[derive(Clone, Copy)]
pub struct Place<'a> {
    layout: Layout,
    width: usize,
    offset: &'a str,
    skew: &'a str,
}

impl<'a> Place<'a> {
    fn scalar(index: &'a str) -> Place<'a> {
        Place { layout: Layout::Packed, width: 1, offset: index, skew: "0" }
    }

    pub fn suffix(self) -> String {
        suffix(self.width)
    }

    fn stride(self) -> usize {
        if self.layout == Layout::Aligned { self.width.next_power_of_two() } else { self.width }
    }

    fn index(self) -> String {
        format!("{} * {} + {}", self.stride(), self.offset, self.skew)
    }

    /// An expression for the elements there, unconverted.
    pub fn read(self, array: &str) -> String {
        match self.width {
            1 => format!("{array}[{}]", self.index()),
            n => format!("vload{n}(0, {array} + {})", self.index()),
        }
    }

    pub fn write(self, value: &str, array: &str) -> String {
        match self.width {
            1 => format!("{array}[{}] = {value};", self.index()),
            n => format!("vstore{n}({value}, 0, {array} + {});", self.index()),
        }
    }

    pub fn load_halves(self, space: &str, array: &str) -> String {
        let (Place { offset, skew, .. }, a, n) = (self, self.layout.letter(), self.suffix());
        format!("vload{a}_half{n}({offset}, ({space} const half *){array} + {skew})")
    }

    pub fn store_halves(self, mode: &str, value: &str, space: &str, array: &str) -> String {
        let (Place { offset, skew, .. }, a, n) = (self, self.layout.letter(), self.suffix());
        format!("vstore{a}_half{n}{mode}({value}, {offset}, ({space} half *){array} + {skew});")
    }
}

/// Writes a statement that takes the inputs at a place to the results at the same place.
type Transfer<'a> = &'a dyn Fn(Place<'_>) -> String;

/// Works straight on the buffers, whose inputs are in `space`.
pub fn in_place(layout: Layout, width: usize, space: &'static str, transfer: Transfer<'_>) -> Form {
    let at = Place { layout, width, offset: "i", skew: "0" };
    let form = match at.stride() == width {
        true => Form::new(width, transfer(at)).loading_from(space).storing(),
        false => strided(space, transfer),
    };
    form.labelled(space)
}

/// [`in_place`] at every width, and also at unaligned addresses where the layout allows them.
pub fn in_buffers(layout: Layout, space: &'static str, transfer: Transfer<'_>) -> Vec<Form> {
    let mut forms: Vec<Form> = Vec::new();
    for width in layout.widths() {
        forms.push(in_place(layout, width, space, transfer));
        if layout == Layout::Packed && width > 1 {
            let label = if space == "global" { "unaligned" } else { "constantunaligned" };
            forms.push(unaligned(width, space, transfer).labelled(label));
        }
    }
    forms
}

/// Each vector starts one element late. The last work-item does what is left at both ends.
fn unaligned(width: usize, space: &'static str, transfer: Transfer<'_>) -> Form {
    let vector = transfer(Place { layout: Layout::Packed, width, offset: "i", skew: "1" });
    let scalar = transfer(Place::scalar("left"));
    let code = format!(
        "if (i + 1 < get_global_size(0)) {vector}
         else for (uint k = 0; k < {width}; k++) {{ size_t left = k ? {width} * i + k : 0; {scalar} }}"
    );
    Form::new(width, code).loading_from(space).storing()
}

/// Aligned vectors of three. The fourth element is moved last, as storing a `half3` may spoil it.
pub fn strided(space: &'static str, transfer: Transfer<'_>) -> Form {
    let vector = transfer(Place { layout: Layout::Aligned, width: 3, offset: "i", skew: "0" });
    let scalar = transfer(Place::scalar("fourth"));
    let code = format!(
        "size_t fourth = 4 * i + 3;
         if (fourth >= 3 * get_global_size(0)) return;
         {vector}
         {scalar}"
    );
    Form::new(3, code).loading_from(space).storing()
}

/// An embedded device may have just 1 KiB of local memory, so its work-items take turns.
const ITEMS_IN_ONE_KIB: usize = 8;

/// Where a kernel keeps halves of its own.
#[derive(Clone, Copy)]
pub enum Space {
    /// For work-groups of at most this size.
    Local {
        items: usize,
    },
    Private,
}

impl Space {
    fn name(self) -> &'static str {
        match self {
            Space::Local { .. } => "local",
            Space::Private => "private",
        }
    }

    /// Runs `put` and then `take` on the array `stage`, in which each work-item has the place `at`
    /// and room on both sides of it.
    fn form(self, at: Place<'_>, put: &str, take: &str) -> Form {
        let (width, stride) = (at.width, at.stride());
        let skews = if at.layout == Layout::Packed { width } else { 1 };
        let aligned = format!("__attribute__((aligned({})))", 2 * width.next_power_of_two());
        let code = match self {
            Space::Private => format!(
                "ushort stage[4 * {stride}] {aligned};
                 size_t offset = 1 + i / {width} % 2, skew = i % {skews};
                 {put}
                 {take}"
            ),
            Space::Local { items } => format!(
                "#ifdef __EMBEDDED_PROFILE__
                 enum {{ TURNS = {items} / {ITEMS_IN_ONE_KIB} }};
                 #else
                 enum {{ TURNS = 1 }};
                 #endif
                 local ushort stage[3 * {stride} * {items} / TURNS] {aligned};
                 size_t offset = 3 * (get_local_id(0) / TURNS) + 1, skew = i % {skews};
                 for (uint turn = 0; turn < TURNS; turn++) {{
                     if (turn > 0) barrier(CLK_LOCAL_MEM_FENCE);
                     if (get_local_id(0) % TURNS == turn) {{ {put} }}
                     barrier(CLK_LOCAL_MEM_FENCE);
                     if (get_local_id(0) % TURNS == turn) {{ {take} }}
                 }}"
            ),
        };
        Form::new(width, code).labelled(self.name())
    }
}

pub fn staged_load(layout: Layout, width: usize, space: Space) -> Form {
    let at = Place { layout, width, offset: "offset", skew: "skew" };
    let take = format!("r = {};", at.load_halves(space.name(), "stage"));
    space.form(at, &at.write("x", "stage"), &take)
}

/// A neighbour that the store spoiled is copied to the guard after the results, where it shows.
pub fn staged_store(layout: Layout, width: usize, space: Space, mode: &str) -> Form {
    let at = Place { layout, width, offset: "offset", skew: "skew" };
    let (store, read) = (at.store_halves(mode, "x", space.name(), "stage"), at.read("stage"));
    let (index, stride, poison) = (at.index(), at.stride(), u16::from_ne_bytes([POISON; 2]));
    let put = format!(
        "for (uint k = 0; k < {stride} + 2; k++) stage[{index} - 1 + k] = {poison:#x};
         {store}"
    );
    let take = format!(
        "r = {read};
         ushort before = stage[{index} - 1], after = stage[{index} + {stride}];
         ushort neighbour = before == {poison:#x} ? after : before;
         if (neighbour != {poison:#x}) out0[{width} * get_global_size(0)] = neighbour;"
    );
    space.form(at, &put, &take)
}
