//! The arguments that every Khronos executable takes.

use std::num::NonZeroUsize;
use std::time::{SystemTime, UNIX_EPOCH};

use anyhow::{Context, Result, bail, ensure};
use runner::devices::{Choice, device_type};

use super::Executable;
use super::narrowing::Narrowing;

/// What a caller asks of a stand-in.
#[derive(Default)]
pub struct Request {
    pub wants_help: bool,
    pub wants_list: bool,
    pub is_wimpy: bool,
    pub tests: Vec<&'static str>,
    pub narrowing: Narrowing,
    pub device: Option<Choice>,
    pub jobs: Option<NonZeroUsize>,
    pub seed: Option<u64>,
    pub compile: Option<&'static str>,
    pub compiler: Option<String>,
    /// The options, as the JSON results spell them.
    pub recorded: Vec<String>,
    /// What the user should know of how an option is met.
    pub notes: Vec<String>,
}

pub fn refusal(option: &str) -> anyhow::Error {
    anyhow::anyhow!("this stand-in cannot honour {option}; --help lists what it takes")
}

impl Request {
    pub fn parse(executable: &Executable, words: &[String]) -> Result<Request> {
        let is_wimpy = std::env::var_os("CL_WIMPY_MODE").is_some();
        let mut request = Request { is_wimpy, ..Request::default() };
        request.leave_out_special_images(executable.name());
        let (mut words, mut rest) = (words.iter().map(String::as_str), Vec::new());
        while let Some(word) = words.next() {
            if let Some(spelled) = request.take_common(word, &mut words)? {
                request.recorded.push(spelled);
            } else if request.take_own(executable.name(), word)? {
                request.recorded.push(word.into());
            } else {
                ensure!(!word.starts_with('-'), refusal(word));
                rest.push(word);
            }
        }
        request.recorded.sort();
        request.narrowing.settle(executable.name());
        request.take_ending(&mut rest)?;
        request.tests = chosen_tests(executable, &rest)?;
        Ok(request)
    }

    /// How the option is recorded, if `word` is a common one.
    fn take_common<'a>(
        &mut self,
        word: &str,
        words: &mut impl Iterator<Item = &'a str>,
    ) -> Result<Option<String>> {
        let mut spelled = word.to_owned();
        let mut value = || {
            let value = words.next().with_context(|| format!("{word} needs a value"))?;
            spelled = format!("{word} {value}");
            anyhow::Ok(value)
        };
        match word {
            "-h" | "--help" => self.wants_help = true,
            "-list" | "--list" => self.wants_list = true,
            "-w" | "--wimpy" => (self.is_wimpy, spelled) = (true, "--wimpy".into()),
            "-m" | "--disable-threadpool" => {
                (self.jobs, spelled) =
                    (self.jobs.max(NonZeroUsize::new(1)), "--disable-threadpool".into())
            }
            // It asks for tests to run side by side, as cases always do, and caps no cores.
            "--num-worker-threads" => {
                value()?.parse::<usize>().with_context(|| format!("{word} needs a number"))?;
            }
            "-t" | "--num-threadpool-threads" => {
                let count = value()?.parse().with_context(|| format!("{word} needs a number"))?;
                self.jobs = self.jobs.max(NonZeroUsize::new(count));
            }
            "--compilation-mode" => {
                self.compile = Some(match value()? {
                    "online" => "source",
                    "binary" => "binary",
                    "spir-v" => "spirv",
                    other => bail!("{word} is {other:?}; use online, binary or spir-v"),
                })
            }
            "--compilation-program" => self.compiler = Some(value()?.into()),
            "--compilation-cache-mode" => match value()? {
                "compile-if-absent" | "overwrite" => {}
                mode => return Err(refusal(&format!("{word} {mode}"))),
            },
            "--compilation-cache-path" => {
                self.notes.push(format!("Programs are compiled afresh: {} is not used.", value()?))
            }
            "--spirv-binaries-path"
            | "--include-test-directory"
            | "--second-include-test-directory" => self
                .notes
                .push(format!("The cases make their own files: {} is not used.", value()?)),
            // What a compiler makes always goes to the driver as it is.
            "--disable-spirv-validation" => {}
            _ if word.starts_with("--invalid-object-scenarios=") && word.contains("nullptr") => {
                if !word.contains("valid_object_wrong_type") {
                    self.narrowing.dropped.push("*wrong_kind*".into());
                }
            }
            _ => return Ok(None),
        }
        Ok(Some(spelled))
    }

    pub fn randomize(&mut self) {
        let now = SystemTime::now().duration_since(UNIX_EPOCH);
        self.seed = Some(now.map_or(0, |time| time.as_secs()));
    }

    /// Takes `pidN idN TYPE COUNT randomize`, each optional, from the end of `words`.
    fn take_ending(&mut self, words: &mut Vec<&str>) -> Result<()> {
        fn take<T>(words: &mut Vec<&str>, parse: impl Fn(&str) -> Option<T>) -> Option<T> {
            parse(words.last()?).inspect(|_| _ = words.pop())
        }
        let numbered =
            |prefix: &'static str| move |word: &str| word.strip_prefix(prefix)?.parse().ok();
        if take(words, |word| (word == "randomize").then_some(())).is_some() {
            self.randomize();
        }
        if let Some(count) = take(words, numbered("")) {
            return Err(refusal(&format!("the number {count}")));
        }
        let kind = take(words, |word| device_type(word).ok());
        let index = take(words, numbered("id"));
        let platform = take(words, numbered("pid"));
        // A bare `all` names no device, so it leaves the choice to `CLPROOF_DEVICE`.
        let is_chosen = std::env::var_os("CLPROOF_DEVICE").is_some();
        let kind = kind.filter(|kind| !is_chosen || *kind != cl::sys::CL_DEVICE_TYPE_ALL);
        if (platform, kind, index) != (None, None, None) {
            self.device = Some(Choice::of_khronos(platform, kind, index)?);
        }
        Ok(())
    }
}

fn chosen_tests(executable: &Executable, names: &[&str]) -> Result<Vec<&'static str>> {
    let matches = |name: &str, test: &str| match name.strip_suffix('*') {
        Some(start) => test.starts_with(start),
        None => name == test || name == "all",
    };
    for name in names {
        let is_known = executable.tests.iter().any(|test| matches(name, test));
        ensure!(is_known, "{} has no test {name:?}; --list names its tests", executable.name());
    }
    let is_chosen = |test: &&str| names.is_empty() || names.iter().any(|name| matches(name, test));
    Ok(executable.tests.iter().copied().filter(is_chosen).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parsed(name: &str, line: &str) -> Result<Request> {
        let words: Vec<String> = line.split_whitespace().map(String::from).collect();
        Request::parse(&Executable::started_as(name.as_ref()).unwrap(), &words)
    }

    #[test]
    fn options_are_recorded_sorted_and_in_their_long_form() {
        for (name, line, recorded) in [
            ("test_bruteforce", "-1 sin -w pid0 cpu", "--wimpy -1"),
            ("test_allocations", "single 5 all", "5 single"),
            ("test_conversions", "-m -w char_sat_int", "--disable-threadpool --wimpy char_sat_int"),
            (
                "test_image_streams",
                "CL_R 1D --num-worker-threads 2 CL_FILTER_NEAREST",
                "--num-worker-threads 2 CL_FILTER_NEAREST CL_R",
            ),
        ] {
            assert_eq!(parsed(name, line).unwrap().recorded.join(" "), recorded);
        }
    }

    #[test]
    fn names_choose_tests() {
        let tests = |line| parsed("test_workgroups", line).unwrap().tests.len();
        assert_eq!(
            ["", "all", "work_group_scan* work_group_all", "work_group_any all"].map(tests),
            [14, 14, 7, 1]
        );
    }

    #[test]
    fn what_cannot_be_honoured_is_refused() {
        for (name, line, cause) in [
            ("test_workgroups", "nothing", "has no test"),
            ("test_workgroups", "-1", "cannot honour -1"),
            ("test_workgroups", "4096", "cannot honour the number"),
            ("test_workgroups", "--compilation-cache-mode force-read", "cannot honour"),
            ("test_workgroups", "--spirv-validator x", "cannot honour"),
            ("test_workgroups", "--compilation-mode", "needs a value"),
            ("test_api", "--invalid-object-scenarios=valid_object_wrong_type", "cannot honour"),
            ("test_bruteforce", "-dz", "cannot honour -z"),
            ("test_bruteforce", "-[4]", "cannot honour"),
            ("test_allocations", "50%", "cannot honour"),
            ("test_cl_fill_images", "CL_RBGA", "cannot honour"),
        ] {
            let error = parsed(name, line).err().expect(line).to_string();
            assert!(error.contains(cause), "{line}: {error}");
        }
    }

    /// A word narrows by case names, so a filter that no longer fits them must show here.
    #[test]
    fn every_word_leaves_cases() {
        let catalog = crate::catalog::catalog(&[]).unwrap();
        let claims = crate::khronos::Claims::of(&catalog);
        let streams =
            "int uint float read write read_write LINEAR NEAREST local_samplers rounding CL_FLOAT";
        let listed = crate::lists::khronos_runs().map(|[_, _, command]| command.to_owned());
        for command in
            listed.chain(streams.split(' ').map(|word| format!("test_image_streams {word}")))
        {
            let (path, line) = command.split_once(' ').unwrap_or((&command, ""));
            let request = parsed(path, line).expect(&command);
            let claiming: Vec<usize> =
                request.tests.iter().flat_map(|test| claims.on(path, test)).copied().collect();
            let left = request.narrowing.apply(&catalog, &claiming).expect(&command);
            assert_eq!(left.is_empty(), claiming.is_empty(), "{command}");
        }
    }
}
