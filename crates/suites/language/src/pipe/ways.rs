//! Who reserves packets: nobody, a work-item, a work-group or a sub-group.

use harness::cl::Version;
use harness::{Case, Feature, Language, Requirement, Result, Source, Test};

use super::{PIPES, SECTION};

/// Not the feature of a device of OpenCL 2.1, whose language has them only as the extension.
pub const SUB_GROUPS: Requirement = Requirement::Feature(&Feature {
    name: "sub-group functions",
    is_there: |device, version| {
        Ok(device.has_extension("cl_khr_subgroups")?
            || version >= Version(3, 0)
                && Requirement::LanguageFeature("__opencl_c_subgroups").is_met_by(device)?)
    },
});

pub const SUB_GROUP_PRAGMA: &str =
    "#ifdef cl_khr_subgroups\n#pragma OPENCL EXTENSION cl_khr_subgroups : enable\n#endif\n";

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

    /// A *team* is the items that reserve together. A group has `TEAMS` of them, each of `MEMBERS`
    /// items, and `SCOPED(name)` is the built-in at their scope.
    pub fn source(self, text: impl FnOnce() -> String + Send + 'static) -> Source {
        let (item, items) = ("get_local_id(0)", "get_local_size(0)");
        let (lane, lanes) = ("get_sub_group_local_id()", "get_sub_group_size()");
        let (scoped, team, teams, member, members) = match self {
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
            .define("TEAM", number(team))
            .define("TEAMS", number(teams))
            .define("MEMBER", number(member))
            .define("MEMBERS", number(members))
    }

    /// The case `pipe.FAMILY.NAME`.
    pub fn case(
        self,
        family: &str,
        name: &str,
        body: impl Fn(&Test<'_>) -> Result + Send + Sync + 'static,
    ) -> Case {
        Case::new(format!("pipe.{family}.{name}"), SECTION, body)
            .family(format!("pipe.{family}"))
            .requires([PIPES])
            .requires(self.has_sub_groups().then_some(SUB_GROUPS))
    }

    fn has_sub_groups(self) -> bool {
        matches!(self, Way::SubGroup | Way::EvenSubGroups)
    }
}
