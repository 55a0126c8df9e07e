//! Programs as data.

use std::borrow::Cow;
use std::fmt;
use std::sync::{Arc, LazyLock};

use cl::{Device, Version};

use crate::Result;

/// The OpenCL C that a source is written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Language {
    /// No `-cl-std`, which gives the device's highest 1.x.
    Default,
    C12,
    /// 2.0, or 3.0 on a device where the features of 2.0 are optional.
    C20,
    /// As `C20`, but 1.2 on a device that has no more. For extensions with feature macros.
    Newest,
}

impl Language {
    pub fn option(self, device: Version) -> &'static str {
        match self {
            Language::Default => "",
            Language::C12 => "-cl-std=CL1.2",
            Language::Newest if device < Version(2, 0) => "-cl-std=CL1.2",
            Language::C20 | Language::Newest if device < Version(3, 0) => "-cl-std=CL2.0",
            Language::C20 | Language::Newest => "-cl-std=CL3.0",
        }
    }
}

type ChooseOptions = dyn Fn(&Device, Version) -> Result<String> + Send + Sync;

/// The options of a text that is built as it is.
#[derive(Clone)]
struct Verbatim(Arc<ChooseOptions>);

impl fmt::Debug for Verbatim {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Verbatim")
    }
}

/// OpenCL C text, the macros that specialise it, and how to build it.
///
/// A case's first source may share a program with others, so it writes each name that it declares
/// at file scope as `OWN(name)`.
#[derive(Clone, Debug)]
pub struct Source {
    text: Arc<LazyLock<String, Box<dyn FnOnce() -> String + Send>>>,
    macros: Vec<(&'static str, String)>,
    extensions: Vec<&'static str>,
    options: Vec<&'static str>,
    language: Language,
    verbatim: Option<Verbatim>,
    pub(crate) is_joinable: bool,
}

impl Source {
    pub fn new(text: impl Into<Cow<'static, str>>) -> Source {
        let text: Cow<'static, str> = text.into();
        Source::generated(|| text.into_owned())
    }

    /// A text that is written only if it is to be built, since every process lists every case.
    pub fn generated(write: impl FnOnce() -> String + Send + 'static) -> Source {
        Source {
            text: Arc::new(LazyLock::new(Box::new(write))),
            macros: Vec::new(),
            extensions: Vec::new(),
            options: Vec::new(),
            language: Language::C12,
            verbatim: None,
            is_joinable: true,
        }
    }

    /// A user's text, to which nothing is added, so that its lines keep their numbers. `options`
    /// gives all its options, or skips. Cases of a family that hold clones of it share one build.
    pub fn verbatim(
        text: String,
        options: impl Fn(&Device, Version) -> Result<String> + Send + Sync + 'static,
    ) -> Source {
        Source { verbatim: Some(Verbatim(Arc::new(options))), ..Source::new(text) }
    }

    /// Fixes the text, so that the cases which hold clones of it share one build. It needs no `OWN`.
    pub fn shared(self) -> Source {
        let settings = self.clone();
        let options = Verbatim(Arc::new(move |device, version| settings.options(device, version)));
        Source { verbatim: Some(options), ..Source::generated(move || self.render("")) }
    }

    /// The same for a verbatim source and its clones; `None` for any other source.
    pub(crate) fn verbatim_id(&self) -> Option<usize> {
        self.verbatim.as_ref().map(|_| Arc::as_ptr(&self.text).addr())
    }

    /// Defines a macro for this text alone. `name` may have parameters.
    pub fn define(mut self, name: &'static str, value: impl ToString) -> Source {
        self.macros.push((name, value.to_string()));
        self
    }

    /// Defines the macro `name` as the OpenCL C name of `T`, and enables what `T` needs.
    pub fn define_type<T: oracle::Scalar>(mut self, name: &'static str) -> Source {
        if T::NAME == "half" {
            self.extensions.push("cl_khr_fp16");
        }
        self.define(name, T::NAME)
    }

    pub fn extension(mut self, name: &'static str) -> Source {
        self.extensions.push(name);
        self
    }

    pub fn option(mut self, option: &'static str) -> Source {
        self.options.push(option);
        self
    }

    pub fn language(mut self, language: Language) -> Source {
        self.language = language;
        self
    }

    /// Keeps the text out of every join set, so that it needs no `OWN`.
    pub fn apart(mut self) -> Source {
        self.is_joinable = false;
        self
    }

    /// What must be equal for two sources to be joined.
    pub(crate) fn build_settings(&self) -> (Language, &[&'static str], &[&'static str]) {
        // An extension stays enabled to the end of a program, so it counts as an option.
        (self.language, &self.options, &self.extensions)
    }

    pub(crate) fn options(&self, device: &Device, version: Version) -> Result<String> {
        match &self.verbatim {
            Some(Verbatim(choose)) => choose(device, version),
            None => Ok([&[self.language.option(version)], &self.options[..]].concat().join(" ")),
        }
    }

    /// The text, with `suffix` on its own names and no macro left defined after it.
    pub fn render(&self, suffix: &str) -> String {
        if self.verbatim.is_some() {
            return String::clone(&self.text);
        }
        let own = (
            "OWN(name)",
            if suffix.is_empty() { "name".into() } else { format!("name##{suffix}") },
        );
        let macros = || self.macros.iter().chain([&own]);
        let mut lines: Vec<String> = Vec::new();
        lines.extend(
            self.extensions.iter().map(|name| format!("#pragma OPENCL EXTENSION {name} : enable")),
        );
        lines.extend(macros().map(|(name, value)| format!("#define {name} {value}")));
        lines.push(self.text.trim_end().into());
        lines.extend(
            macros().map(|(name, _)| format!("#undef {}", name.split('(').next().unwrap_or(name))),
        );
        lines.join("\n") + "\n\n"
    }
}
