//! One requirement, declared once.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::Section;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rule {
    /// Dotted words. It stands in results, so it never changes.
    pub id: &'static str,
    /// One sentence, in our own words.
    pub text: &'static str,
    pub section: Section,
    pub binds: Binds,
    pub harm: Harm,
    pub khronos: Khronos,
}

/// Which devices fail if they break a rule. The others get a warning.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binds {
    /// Every version that has the feature.
    Always,
    /// From this version of OpenCL on: major, minor.
    Since(u32, u32),
    /// Only before this version, whose text has dropped the sentence.
    Before(u32, u32),
    /// From this revision of an extension on.
    SinceRevision(&'static str, [u32; 3]),
    /// The specification says "should", is silent, or contradicts itself.
    Never,
}

/// What breaking a rule does to an application, worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Harm {
    /// A valid program gets wrong data, or memory is overwritten.
    WrongResult,
    /// A valid program crashes, hangs, does not build or is refused.
    ValidProgramFails,
    /// A query's answer, a zero's sign, a special value, a message's form.
    Detail,
    /// An invalid call is accepted, gets another code, or crashes.
    InvalidCall,
}

/// Whether the Khronos suite demands a rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Khronos {
    Not,
    /// Of the devices that the rule binds.
    Also,
    /// Even of devices that the rule does not bind, where only Khronos demands it.
    Only,
}

impl fmt::Display for Binds {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Binds::Always => write!(f, "required in every version that has the feature"),
            Binds::Since(major, minor) => write!(f, "required from OpenCL {major}.{minor} on"),
            Binds::Before(major, minor) => write!(f, "required only before OpenCL {major}.{minor}"),
            Binds::SinceRevision(extension, [major, minor, patch]) => {
                write!(f, "required from revision {major}.{minor}.{patch} of {extension} on")
            }
            Binds::Never => write!(f, "not required by the specification"),
        }
    }
}

impl fmt::Display for Harm {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Harm::WrongResult => "wrong_result",
            Harm::ValidProgramFails => "valid_program_fails",
            Harm::Detail => "detail",
            Harm::InvalidCall => "invalid_call",
        })
    }
}

impl fmt::Display for Khronos {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Khronos::Not => "does not check it",
            Khronos::Also => "demands it too",
            Khronos::Only => "demands it, even where the specification does not",
        })
    }
}
