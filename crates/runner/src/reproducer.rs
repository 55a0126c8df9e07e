//! Makes a reproducer from the recording of a failure.

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Error, Result};
use cl::Version;
use harness::{Case, Requirement};
use report::{Attempt, Device, Status};
use repro::{End, Heading, KernelTest, Limits, Program};
use tempfile::TempDir;

/// From the start of the command, so that it ends within a minute.
const SEARCH_TIME: Duration = Duration::from_secs(45);
/// However long the recording took.
const LEAST_SEARCH_TIME: Duration = Duration::from_secs(15);

/// The opening comment has the start of the case's message. `report.md` has all of it.
const MESSAGE_CHARS: usize = 220;

pub struct Reproducer {
    /// The C program.
    pub source: String,
    /// Why the program replays the whole case, if it does.
    pub whole_because: Option<String>,
    /// What the program expects where the fault shows.
    pub expectation: String,
    /// The last lines that it printed, if it was run.
    pub last_words: Option<String>,
    /// The same fault for `--kernel-tests`. It has not been run.
    pub kernel_test: Option<KernelTest>,
    /// How the case failed while it was recorded.
    pub failure: Attempt,
    pub device: Device,
    /// After this long the driver counts as hung.
    pub limit: Duration,
}

pub(crate) struct Recorded<'a> {
    pub folder: TempDir,
    /// `None` for a fault as the process exits.
    pub case: Option<&'a Case>,
    pub device: Device,
    pub failure: Attempt,
    pub limit: Duration,
}

impl Reproducer {
    /// The command that builds `repro.c`.
    pub const BUILD: &str = if cfg!(windows) {
        "cc repro.c -o repro -lOpenCL -ld3d11 -ld3d10 -ld3d9 -ldxgi -ldxguid -luuid"
    } else if cfg!(target_os = "macos") {
        "cc repro.c -o repro -framework OpenCL"
    } else {
        // Before 2.34, glibc keeps threads and `dlopen` in libraries of their own.
        "cc repro.c -o repro -lOpenCL -pthread -ldl"
    };
    pub const EXIT_CODES: &str =
        "It exits with 1 while the fault is there, 0 once it is gone, and 2 if it finds no device.";
    /// Begins the title of each kernel test that is made here.
    pub const SIGNATURE: &str = "Written by clproof for ";
}

impl Recorded<'_> {
    /// `search` is the start of the time to reduce the program in, or the reason not to.
    pub fn reproducer(
        self,
        library: Option<&Path>,
        search: Result<Instant, &'static str>,
    ) -> Result<Reproducer> {
        let recording = cl::trace::read(self.folder.path())?;
        let (status, seconds) = (self.failure.status, self.failure.seconds);
        let end = match status {
            _ if self.case.is_none() => End::Leave,
            Status::Crash if !recording.ends_at_a_check => {
                End::AwaitCrash { seconds: seconds.ceil() as u64 + 1 }
            }
            _ => End::Nothing,
        };
        let ends_early = recording.ends_at_a_check && status != Status::Fail;
        // A case waits for half of its limit for what must come in the end.
        let hangs = !ends_early
            && (status == Status::Timeout
                || status == Status::Fail && seconds > 0.49 * self.limit.as_secs_f64());

        let whole = Program::new(&recording, end, self.limit.as_secs());
        let description = self.description(ends_early);
        let (platform, device) = (&self.device.platform, &self.device.name);
        let heading = Heading { description: &description, platform, device };
        let reduced = search.map_err(Error::msg).and_then(|started| {
            let deadline = (started + SEARCH_TIME).max(Instant::now() + LEAST_SEARCH_TIME);
            let hang = hangs.then(|| self.limit + LEAST_SEARCH_TIME);
            repro::reduce(&whole, &heading, library, Limits { deadline, hang })
        });
        let whole_because = reduced.as_ref().err().map(|cause| format!("{cause:#}"));
        let remark =
            whole_because.iter().map(|cause| format!("\nThis is the whole replay: {cause}."));
        let description = description.clone() + &remark.collect::<String>();
        let reduced = reduced.ok();
        let program = reduced.as_ref().map_or(&whole, |reduced| &reduced.program);
        Ok(Reproducer {
            source: program.text(&Heading { description: &description, ..heading }),
            whole_because,
            expectation: program.expectation(),
            last_words: reduced.as_ref().map(|reduced| reduced.last_words.clone()),
            kernel_test: reduced.and_then(|reduced| self.kernel_test(reduced.kernel_test?)),
            failure: self.failure,
            device: self.device,
            limit: self.limit,
        })
    }

    fn description(&self, ends_early: bool) -> String {
        let subject = self.case.map_or("the exit of a process".into(), |case| {
            let is_usual = |need: &&Requirement| {
                [Requirement::Compiler, Requirement::Version(Version(1, 2))].contains(need)
            };
            let needs = Vec::from_iter(
                case.requires.iter().filter(|it| !is_usual(it)).map(ToString::to_string),
            );
            let needs = if needs.is_empty() {
                String::new()
            } else {
                format!(" (which needs {})", needs.join(", "))
            };
            format!("{}{needs}", case.name)
        });
        let Device { name, platform, driver, .. } = &self.device;
        let mut lines =
            vec![format!("{}{subject}, on {name} ({platform} {driver}).", Reproducer::SIGNATURE)];
        let broken = self.failure.failures.iter().find(|failure| failure.binding);
        lines.extend(broken.map(|rule| format!("The rule: {} {}", rule.text, rule.link)));
        let message = format!(
            "{}: {}",
            self.failure.status,
            self.failure.message.as_deref().unwrap_or_default()
        );
        // A line that ends in a colon only introduces the next.
        let message = message.replace(":\n", ": ");
        let first = message.lines().next().unwrap_or_default();
        lines.push(match first.char_indices().nth(MESSAGE_CHARS) {
            Some((end, _)) => format!("{}...", &first[..end]),
            None => first.into(),
        });
        if ends_early {
            lines.push(
                "The driver gave a wrong answer before that, and this program ends there.".into(),
            );
        }
        lines.push(format!(
            "Build and run: {} && ./repro [PART OF A DEVICE NAME]",
            Reproducer::BUILD
        ));
        lines.push(Reproducer::EXIT_CODES.into());
        lines.join("\n")
    }

    /// With what the case requires, so that a device without it skips.
    fn kernel_test(&self, mut test: KernelTest) -> Option<KernelTest> {
        let case = self.case?;
        let (mut extensions, mut features) = (Vec::new(), Vec::new());
        for requirement in &case.requires {
            match requirement {
                Requirement::Extension(name) => extensions.push(*name),
                Requirement::Fp64 => extensions.push("cl_khr_fp64"),
                Requirement::LanguageFeature(name) => features.push(*name),
                _ => {}
            }
        }
        test.config.insert(0, ("name", format!("{}{}", Reproducer::SIGNATURE, case.name)));
        for (key, names) in
            [("require_device_extensions", extensions), ("require_device_features", features)]
        {
            test.config.extend((!names.is_empty()).then(|| (key, names.join(" "))));
        }
        Some(test)
    }
}
