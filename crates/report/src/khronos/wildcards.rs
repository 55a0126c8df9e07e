//! A cell of the lists about the Khronos suite.

use wildmatch::WildMatch;

/// Patterns between spaces, of which any may match. One that begins with `!` must not.
pub struct Wildcards {
    wanted: Vec<WildMatch>,
    unwanted: Vec<WildMatch>,
}

impl Wildcards {
    pub fn new(cell: &str) -> Wildcards {
        let words = || cell.split_whitespace();
        Wildcards {
            wanted: words().filter(|word| !word.starts_with('!')).map(WildMatch::new).collect(),
            unwanted: words()
                .filter_map(|word| word.strip_prefix('!'))
                .map(WildMatch::new)
                .collect(),
        }
    }

    pub fn take_in(&self, text: &str) -> bool {
        let any = |patterns: &[WildMatch]| patterns.iter().any(|pattern| pattern.matches(text));
        any(&self.wanted) && !any(&self.unwanted)
    }
}
