//! Segments of case names, from whatever users call their files and tests.

use std::collections::{HashMap, HashSet};

use xxhash_rust::xxh3::xxh3_64;

/// Case names become file names.
const MOST_CHARACTERS: usize = 100;

fn safe(title: &str) -> String {
    let words = title.split(|c: char| !(c.is_ascii_alphanumeric() || c == '-' || c == '_'));
    let mut name = words.filter(|word| !word.is_empty()).collect::<Vec<&str>>().join("_");
    name.truncate(MOST_CHARACTERS);
    if name.is_empty() { "_".into() } else { name }
}

/// A segment for each title and identity. Different identities with one spelling each get a hash,
/// so that a name does not pass to another test when order changes. Only true repeats are numbered.
pub fn unique<'a>(items: impl Iterator<Item = (&'a str, &'a str)>) -> Vec<String> {
    let items: Vec<(String, &str)> =
        items.map(|(title, identity)| (safe(title), identity)).collect();
    let mut identities: HashMap<&str, HashSet<&str>> = HashMap::new();
    for (name, identity) in &items {
        identities.entry(name).or_default().insert(identity);
    }
    let distinct = |(name, identity): &(String, &str)| match identities[name.as_str()].len() {
        1 => name.clone(),
        _ => format!("{name}-{:06x}", xxh3_64(identity.as_bytes()) >> 40),
    };
    let names: Vec<String> = items.iter().map(distinct).collect();
    let taken: HashSet<&String> = names.iter().collect();
    let mut counts: HashMap<&str, usize> = HashMap::new();
    let mut segments = Vec::new();
    for name in &names {
        let count = counts.entry(name).or_default();
        segments.push(loop {
            *count += 1;
            if *count == 1 {
                break name.clone();
            }
            let numbered = format!("{name}-{count}");
            if !taken.contains(&numbered) {
                break numbered;
            }
        });
    }
    segments
}

#[cfg(test)]
mod tests {
    use super::*;

    fn named(titles: &[&str]) -> Vec<String> {
        unique(titles.iter().map(|title| (*title, *title)))
    }

    #[test]
    fn titles_become_words() {
        assert_eq!(named(&["a b, c.d", "(é)", "x-y_z"]), ["a_b_c_d", "_", "x-y_z"]);
        assert_eq!(named(&[&"n".repeat(999)])[0].len(), MOST_CHARACTERS);
    }

    #[test]
    fn alike_titles_keep_their_names_in_any_order() {
        assert_eq!(named(&["a+b", "a*b"]), ["a_b-3e46ee", "a_b-0dc695"]);
        assert_eq!(named(&["a*b", "a/b", "a+b"])[2], "a_b-3e46ee");
    }

    #[test]
    fn repeats_are_numbered_round_other_names() {
        assert_eq!(named(&["a", "a", "a-2", "a"]), ["a", "a-3", "a-2", "a-4"]);
    }
}
