//! Who reserves packets: nobody, a work-item, a work-group or a sub-group.

use harness::rules::Rule;
use harness::{Case, Language, Result, Source, Test};

use super::PIPES;
use crate::limits::{SUB_GROUP_FUNCTIONS, SUB_GROUP_PRAGMA};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Way {
    Plain,
    WorkItem,
    WorkGroup,
    SubGroup,
    /// The odd sub-groups take another branch.
    EvenSubGroups,
}

impl Way {
    pub const ALL: [Way; 4] = [Way::Plain, Way::WorkItem, Way::WorkGroup, Way::SubGroup];

    pub fn name(self) -> &'static str {
        match self {
            Way::Plain => "plain",
            Way::WorkItem => "work_item",
            Way::WorkGroup => "work_group",
            Way::SubGroup => "sub_group",
            Way::EvenSubGroups => "even_sub_groups",
        }
    }

    pub fn in_words(self) -> &'static str {
        match self {
            Way::Plain => "without reservations",
            Way::WorkItem => "with reservations by work-items",
            Way::WorkGroup => "with reservations by work-groups",
            Way::SubGroup => "with reservations by sub-groups",
            Way::EvenSubGroups => "with reservations by every other sub-group",
        }
    }

    /// A *reserver* is the work-item, sub-group or work-group that makes a reservation. A group has
    /// `RESERVERS` of them, each of `MEMBERS` items, and `SCOPED(name)` is the built-in for one.
    pub fn source(self, text: impl FnOnce() -> String + Send + 'static) -> Source {
        let (item, items) = ("get_local_id(0)", "get_local_size(0)");
        let (lane, lanes) = ("get_sub_group_local_id()", "get_sub_group_size()");
        let (scoped, reserver, reservers, member, members) = match self {
            Way::Plain | Way::WorkItem => ("name", item, items, "0", "1"),
            Way::WorkGroup => ("work_group_##name", "0", "1", item, items),
            Way::SubGroup => {
                ("sub_group_##name", "get_sub_group_id()", "get_num_sub_groups()", lane, lanes)
            }
            Way::EvenSubGroups => (
                "sub_group_##name",
                "get_sub_group_id() % 2 ? UINT_MAX : get_sub_group_id() / 2",
                "(get_num_sub_groups() + 1) / 2",
                lane,
                lanes,
            ),
        };
        let pragma = if self.has_sub_groups() { SUB_GROUP_PRAGMA } else { "" };
        let number = |expression: &str| format!("((uint)({expression}))");
        let source = Source::generated(move || format!("{pragma}{}", text()));
        // The pragma would stay in force for whatever is joined after it.
        let source = if self.has_sub_groups() { source.apart() } else { source };
        source
            .language(Language::C20)
            .define("RESERVES", u8::from(self != Way::Plain))
            .define("SCOPED(name)", scoped)
            .define("RESERVER", number(reserver))
            .define("RESERVERS", number(reservers))
            .define("MEMBER", number(member))
            .define("MEMBERS", number(members))
    }

    /// The case `pipe.FAMILY.NAME`.
    #[track_caller]
    pub fn case(
        self,
        family: &str,
        name: &str,
        rule: Rule,
        body: impl Fn(&Test<'_>) -> Result + Send + Sync + 'static,
    ) -> Case {
        Case::new(format!("pipe.{family}.{name}"), rule, body)
            .family(format!("pipe.{family}"))
            .requires([PIPES])
            .requires(self.has_sub_groups().then_some(SUB_GROUP_FUNCTIONS))
    }

    pub fn has_sub_groups(self) -> bool {
        matches!(self, Way::SubGroup | Way::EvenSubGroups)
    }
}
