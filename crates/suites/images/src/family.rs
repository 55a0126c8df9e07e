//! Families of cases: one for each type of image, or for each type and data type.

use std::panic::Location;

use harness::rules::Rule;
use harness::{Case, Requirement, Result, Test};
use pixels::DataType;
use pixels::table::DATA_TYPES;

use crate::formats::require_kind;
use crate::kind::Kind;

/// The cases `image.NAME.…`. Each maker takes a `finish`, which adds claims, programs and the like.
#[derive(Clone)]
pub struct Family {
    pub name: String,
    pub rule: Rule,
    /// A sentence that the images of a case complete.
    pub about: String,
    pub source: &'static Location<'static>,
}

impl Family {
    #[track_caller]
    pub fn new(name: impl Into<String>, rule: Rule, about: impl Into<String>) -> Family {
        Family { name: name.into(), rule, about: about.into(), source: Location::caller() }
    }

    /// The case `image.NAME.ENDING`.
    pub fn case(
        &self,
        ending: &str,
        images: &str,
        body: impl Fn(&Test<'_>) -> Result + Send + Sync + 'static,
    ) -> Case {
        Case::new(format!("image.{}.{ending}", self.name), self.rule, body)
            .about(format!("{} {images}.", self.about))
            .declared_at(self.source)
            .family(format!("image.{}", self.name))
            .requires([Requirement::Images])
    }

    /// `image.NAME.TYPE`, for what no format changes.
    pub fn by_kind(
        &self,
        kinds: &[Kind],
        body: impl Fn(&Test<'_>, Kind) -> Result + Copy + Send + Sync + 'static,
        finish: impl Fn(Case, Kind) -> Case,
    ) -> Vec<Case> {
        let case = |&kind: &Kind| {
            let body = move |t: &Test<'_>| require_kind(t, kind).and_then(|()| body(t, kind));
            finish(self.case(kind.name(), kind.plural(), body), kind)
        };
        kinds.iter().map(case).collect()
    }

    /// `image.NAME.TYPE.DATATYPE`.
    pub fn by_format(
        &self,
        kinds: &[Kind],
        body: impl Fn(&Test<'_>, Kind, &'static DataType) -> Result + Copy + Send + Sync + 'static,
        finish: impl Fn(Case, Kind) -> Case,
    ) -> Vec<Case> {
        let case = |kind: Kind, data_type: &'static DataType| {
            finish(self.of_format(kind, data_type, move |t| body(t, kind, data_type)), kind)
        };
        kinds.iter().flat_map(|kind| DATA_TYPES.iter().map(|of| case(*kind, of))).collect()
    }

    /// One of those.
    pub fn of_format(
        &self,
        kind: Kind,
        data_type: &DataType,
        body: impl Fn(&Test<'_>) -> Result + Send + Sync + 'static,
    ) -> Case {
        let images = format!("{} of {}", kind.plural(), data_type.constant);
        self.case(&format!("{}.{}", kind.name(), data_type.name()), &images, body)
    }
}
