//! What goes to a compiler, and what comes back from it.

/// A whole program, as the compiler gets it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Recipe {
    /// Names the file that the program is dumped to.
    pub label: String,
    pub text: String,
    pub options: String,
    pub needs_source: bool,
}

/// The start of what a compiler said.
pub(crate) fn excerpt(log: &str) -> String {
    log.lines().take(40).collect::<Vec<&str>>().join("\n")
}
