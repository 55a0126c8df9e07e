//! When a Khronos test takes a device to lack its feature, and what it then says.

use super::Outlook;
use crate::Manifest;

/// What `lists/khronos-support.tsv` says of one test.
#[derive(Clone, Default)]
pub struct Support {
    /// It runs only on this revision of each of these extensions.
    revisions: Vec<(String, String)>,
    /// It says `pass` where the feature is missing.
    never_skips: bool,
    /// It says this whatever the driver does.
    always: Option<Outlook>,
}

impl Support {
    /// Each condition is `EXTENSION=REVISION`, `never_skips`, `always_skips` or `always_passes`.
    pub fn new<'a>(conditions: impl IntoIterator<Item = &'a str>) -> Support {
        let mut support = Support::default();
        for condition in conditions {
            match condition {
                "never_skips" => support.never_skips = true,
                "always_skips" => support.always = Some(Outlook::Skip),
                "always_passes" => support.always = Some(Outlook::Pass),
                _ => {
                    let (name, revision) = condition.split_once('=').expect("it is a condition");
                    support.revisions.push((name.into(), revision.into()));
                }
            }
        }
        support
    }

    /// The test's outlook, given that of its cases. Where the two differ, also the reason.
    pub fn settle(&self, of_cases: Outlook, manifest: &Manifest) -> (Outlook, Option<String>) {
        if let Some(outlook) = self.always {
            return (outlook, Some("Khronos's test tries nothing of the driver".into()));
        }
        for (name, wanted) in &self.revisions {
            match manifest.extension_revisions.get(name) {
                Some(Some(revision)) if revision != wanted => {
                    let why = format!("Khronos runs it only on revision {wanted} of {name}");
                    return (Outlook::Skip, Some(why));
                }
                Some(None) if of_cases == Outlook::Skip => {
                    let why = format!("the device gives no revision of {name}");
                    return (Outlook::Unknown, Some(why));
                }
                _ => {}
            }
        }
        match of_cases {
            Outlook::Skip if self.never_skips => {
                (Outlook::Pass, Some("Khronos passes it where the feature is missing".into()))
            }
            _ => (of_cases, None),
        }
    }
}
