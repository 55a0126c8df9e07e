//! A recording as a program that can be changed.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;
use std::rc::Rc;

use cl::trace::{Recording, c_bytes};

use crate::statement::{Outcome, Statement, stem};
use crate::syntax::literal_bytes;

/// A literal of up to this many bytes stands where it is used.
const LONGEST_INLINE: usize = 16;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Program {
    /// C for file scope, which follows the prelude.
    pub(crate) helpers: Vec<String>,
    /// The variables `data…` and `source…`.
    pub(crate) constants: BTreeMap<String, Rc<[u8]>>,
    pub(crate) statements: Vec<Statement>,
    /// Each with the `id` of its launch.
    pub(crate) notes: Vec<(usize, Note)>,
    pub(crate) support: Support,
    /// The `id` of the statement that shows the fault. It stays, as do those after it.
    pub(crate) fault: usize,
    /// The `id` of an earlier statement that stays, since a crash or hang may be its doing.
    pub(crate) culprit: Option<usize>,
}

/// What a case has promised of a launch. `harness::Buffer` has the exact promises.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Note {
    PerItem { buffer: String, bytes: usize },
    Writer { buffer: String, bytes: Range<usize>, code: String },
}

/// How much of the prelude and the helpers is written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Support {
    #[default]
    Whole,
    UsedHelpers,
    UsedHelpersAndHeaders,
}

/// What follows the last recorded statement.
pub enum End {
    Nothing,
    AwaitCrash {
        seconds: u64,
    },
    /// The driver is asked to shut down, which a reproducer otherwise never does.
    Leave,
}

impl Program {
    /// After `timeout_seconds` the program counts as hung.
    pub fn new(recording: &Recording, end: End, timeout_seconds: u64) -> Program {
        let mut program = Program::default();
        let patience = timeout_seconds.saturating_mul(500).min(1 << 31);
        program.helpers.push(format!(
            "\n/* How long to wait for something that must come in the end. */\n\
             unsigned patience_ms = {patience};\n"
        ));
        for text in &recording.declarations {
            if program.take_constant(text).is_none() {
                program.helpers.push(text.clone());
            }
        }
        let watch = format!("spawn(watch, (void *){timeout_seconds});");
        let start = ["catch_crashes();".into(), "atexit(exited);".into(), watch];
        let end = match end {
            End::Nothing => None,
            End::AwaitCrash { seconds } => Some(format!("await_crash({seconds});")),
            End::Leave => Some("leave();".into()),
        };
        let mut notes: Vec<Note> = Vec::new();
        for (id, text) in start.iter().chain(&recording.statements).chain(&end).enumerate() {
            if program.take_constant(text).is_some() {
                continue;
            }
            let statement = Statement::parse(id, text);
            if statement.function.starts_with("NOTE_") {
                notes.extend(note(&statement));
                continue;
            }
            if statement.is_launch() {
                program.notes.extend(notes.drain(..).map(|note| (id, note)));
            }
            if !statement.is("await_crash") {
                program.fault = id;
            }
            program.statements.push(statement);
        }
        program
    }

    fn take_constant(&mut self, text: &str) -> Option<()> {
        let (name, literal) = text.strip_prefix("const char ")?.split_once(" =\n")?;
        let bytes = literal_bytes(literal.strip_suffix(';')?)?;
        self.constants.insert(name.trim_matches(['*', '[', ']']).into(), bytes.into());
        Some(())
    }

    /// What a sound driver does at the statement that shows the fault.
    pub fn expectation(&self) -> String {
        let Some(statement) = self.statement(self.fault) else { return String::new() };
        let function = &statement.function;
        match (&statement.outcome, literal_bytes(statement.argument(0))) {
            (Outcome::Succeeds | Outcome::Makes, _) => format!("{function} gives CL_SUCCESS"),
            (Outcome::Returns(codes) | Outcome::Gives(codes), _) => {
                format!("{function} gives {}", codes.replace(", ", " or "))
            }
            (Outcome::Unchecked, Some(what)) if statement.is("expect_bytes") => {
                format!("{} matches the bytes in the program", String::from_utf8_lossy(&what))
            }
            // The text of a bare `expect` is as a rule a complaint.
            (Outcome::Unchecked, Some(what)) if function.starts_with("expect_") => {
                String::from_utf8_lossy(&what).into()
            }
            (Outcome::Unchecked, _) => format!("this succeeds: {}", statement.text().trim()),
        }
    }

    pub(crate) fn statement(&self, id: usize) -> Option<&Statement> {
        self.statements.iter().find(|statement| statement.id == id)
    }

    /// Whether no pass may leave the statement out.
    pub(crate) fn is_pinned(&self, statement: &Statement) -> bool {
        statement.id >= self.fault || Some(statement.id) == self.culprit
    }

    /// Leaves out the statements at these indices.
    pub(crate) fn remove(&mut self, indices: impl IntoIterator<Item = usize>) {
        let mut stays = vec![true; self.statements.len()];
        indices.into_iter().for_each(|index| stays[index] = false);
        let mut stays = stays.into_iter();
        self.statements.retain(|_| stays.next() == Some(true));
    }

    /// For each variable, the indices of the statements that name it. The first declares it.
    pub(crate) fn mentions(&self) -> HashMap<String, Vec<usize>> {
        let mut mentions: HashMap<String, Vec<usize>> = HashMap::new();
        for (index, statement) in self.statements.iter().enumerate() {
            for variable in statement.variables() {
                let indices = mentions.entry(variable).or_default();
                indices.extend(Some(index).filter(|index| indices.last() != Some(index)));
            }
        }
        mentions
    }

    pub(crate) fn has_text(&self, part: &str) -> bool {
        self.statements.iter().any(|statement| statement.text().contains(part))
    }

    /// The bytes of an argument that is a literal or a constant.
    pub(crate) fn bytes(&self, argument: &str) -> Option<Rc<[u8]>> {
        self.constants.get(argument).cloned().or_else(|| Some(literal_bytes(argument)?.into()))
    }

    /// An argument that points to `bytes`.
    pub(crate) fn spell_bytes(&mut self, bytes: &[u8]) -> String {
        if bytes.len() <= LONGEST_INLINE {
            return c_bytes(bytes);
        }
        let numbers =
            self.constants.keys().filter_map(|name| name[stem(name).len()..].parse().ok());
        let name = format!("data{}", numbers.max().unwrap_or(0usize) + 1);
        self.constants.insert(name.clone(), bytes.into());
        name
    }

    pub(crate) fn notes_of(&self, launch: &Statement) -> impl Iterator<Item = &Note> {
        let id = launch.id;
        self.notes.iter().filter(move |(launch, _)| *launch == id).map(|(_, note)| note)
    }
}

fn note(statement: &Statement) -> Option<Note> {
    let (buffer, first) = (statement.argument(0).to_owned(), statement.number(1)?);
    if statement.is("NOTE_PER_ITEM") {
        return Some(Note::PerItem { buffer, bytes: first });
    }
    let code = String::from_utf8(literal_bytes(statement.argument(3))?).ok()?;
    Some(Note::Writer { buffer, bytes: first..statement.number(2)?, code })
}
