//! Memory orders and scopes, and the forms of a call that they make.

use fixtures::features::V3_0;

use super::support::{self, Need};
use crate::limits::SUB_GROUP_FUNCTIONS;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    Relaxed,
    Acquire,
    Release,
    AcqRel,
    SeqCst,
}

impl Order {
    pub fn word(self) -> &'static str {
        ["relaxed", "acquire", "release", "acq_rel", "seq_cst"][self as usize]
    }

    /// As much of this order as a load can have.
    pub fn of_load(self) -> Order {
        match self {
            Order::Release => Order::Relaxed,
            Order::AcqRel => Order::Acquire,
            other => other,
        }
    }

    pub fn of_store(self) -> Order {
        match self {
            Order::Acquire => Order::Relaxed,
            Order::AcqRel => Order::Release,
            other => other,
        }
    }

    fn need(self) -> Option<Need> {
        match self {
            Order::Relaxed => None,
            Order::SeqCst => Some(Need::Has(support::SEQ_CST, "HAS_SEQ_CST")),
            _ => Some(Need::Has(support::ACQ_REL, "HAS_ACQ_REL")),
        }
    }
}

/// From the narrowest to the widest. The last two are names of one scope.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Scope {
    SubGroup,
    WorkGroup,
    Device,
    AllSvmDevices,
    AllDevices,
}

impl Scope {
    pub const ALL: [Scope; 5] =
        [Scope::SubGroup, Scope::WorkGroup, Scope::Device, Scope::AllSvmDevices, Scope::AllDevices];

    pub fn word(self) -> &'static str {
        ["sub_group", "work_group", "device", "all_svm_devices", "all_devices"][self as usize]
    }

    /// Of operations in this scope, and of fences too if `has_fences`.
    pub fn needs(self, has_fences: bool) -> Vec<Need> {
        let (operations, fences, name) = match self {
            Scope::WorkGroup => return Vec::new(),
            Scope::SubGroup => return vec![Need::Has(SUB_GROUP_FUNCTIONS, "HAS_SUB_GROUPS")],
            Scope::Device => (support::DEVICE, support::DEVICE_FENCES, "HAS_DEVICE"),
            _ => (support::ALL_DEVICES, support::ALL_DEVICES_FENCES, "HAS_ALL_SVM_DEVICES"),
        };
        let mut needs = vec![Need::Has(operations, name)];
        needs.extend(has_fences.then_some(Need::Has(fences, name)));
        if self == Scope::AllDevices {
            needs.push(Need::Has(V3_0, "HAS_ALL_DEVICES"));
        }
        needs
    }
}

/// How many of a form's parts a call spells out. The rest are the defaults.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spelled {
    Nothing,
    Orders,
    All,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Form {
    pub order: Order,
    /// The order of a compare-and-exchange that fails.
    pub failure: Option<Order>,
    pub scope: Scope,
    pub spelled: Spelled,
}

impl Form {
    /// Every form with one of these orders.
    pub fn all(orders: &[(Order, Option<Order>)]) -> Vec<Form> {
        let scopes = Scope::ALL.map(|scope| (scope, Spelled::All));
        let mut forms = vec![Form {
            order: Order::SeqCst,
            failure: None,
            scope: Scope::Device,
            spelled: Spelled::Nothing,
        }];
        for (scope, spelled) in scopes.into_iter().chain([(Scope::Device, Spelled::Orders)]) {
            forms.extend(orders.iter().map(|&(order, failure)| Form {
                order,
                failure,
                scope,
                spelled,
            }));
        }
        forms
    }

    pub fn is_relaxed_in(self, scope: Scope) -> bool {
        (self.order, self.scope, self.spelled) == (Order::Relaxed, scope, Spelled::All)
    }

    pub fn needs(self, has_fences: bool) -> Vec<Need> {
        let orders = [Some(self.order), self.failure].into_iter().flatten();
        orders.filter_map(Order::need).chain(self.scope.needs(has_fences)).collect()
    }

    /// Each argument that it spells, as a prefix and a word.
    fn arguments(self) -> Vec<(&'static str, &'static str)> {
        let orders = [Some(self.order), self.failure].into_iter().flatten();
        let orders = orders.map(|order| ("memory_order_", order.word()));
        match self.spelled {
            Spelled::Nothing => Vec::new(),
            Spelled::Orders => orders.collect(),
            Spelled::All => orders.chain([("memory_scope_", self.scope.word())]).collect(),
        }
    }

    /// A call of `function` in this form.
    pub fn call(self, function: &str, operands: &str) -> String {
        let spell = |(prefix, word): (&str, &str)| format!(", {prefix}{word}");
        let rest: String = self.arguments().into_iter().map(spell).collect();
        format!("{function}{}({operands}{rest})", if rest.is_empty() { "" } else { "_explicit" })
    }

    /// For the name of a variant.
    pub fn words(self) -> Vec<&'static str> {
        self.arguments().into_iter().map(|(_, word)| word).collect()
    }
}
