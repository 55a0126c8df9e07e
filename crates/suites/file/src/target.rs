//! Which devices a file is for, and the options that it is built with there.

use harness::cl::arg::Arg;
use harness::cl::sys::*;
use harness::cl::{Device, Info, Platform, Version, named, trace};
use harness::{Requirement, Result, Stop};
use regex::Regex;

use crate::numbers::{self, Parsed};

const C20: Version = Version(2, 0);
const C30: Version = Version(3, 0);

#[derive(Debug, Default)]
pub struct Target {
    pub requirements: Vec<Requirement>,
    least: Option<Version>,
    most: Option<Version>,
    platform_name: Option<Regex>,
    device_name: Option<Regex>,
    platform_extensions: Vec<String>,
    options: String,
}

impl Target {
    /// Whether the key is one of these.
    pub fn set(&mut self, key: &str, value: &str) -> Parsed<bool> {
        let regex = || Regex::new(value).map(Some).map_err(|error| error.to_string());
        // Cases live as long as the process.
        let words = || value.split_whitespace().map(|word| &*word.to_owned().leak());
        let version = || match numbers::count(value) {
            Ok(0) => Ok(None),
            Ok(tenths @ 10..100) => Ok(Some(Version(tenths / 10, tenths % 10))),
            _ => Err("a version has two digits, as 12 for 1.2".to_owned()),
        };
        match key {
            "clc_version_min" => self.least = version()?,
            "clc_version_max" => self.most = version()?,
            "platform_regex" => self.platform_name = regex()?,
            "device_regex" => self.device_name = regex()?,
            "require_platform_extensions" => {
                self.platform_extensions.extend(value.split_whitespace().map(String::from))
            }
            "require_device_extensions" => {
                self.requirements.extend(words().map(Requirement::Extension))
            }
            "require_device_features" => {
                self.requirements.extend(words().map(Requirement::LanguageFeature))
            }
            "need_image_support" => {
                self.requirements.extend(numbers::truth(value)?.then_some(Requirement::Images))
            }
            "build_options" => self.options = value.into(),
            _ => return Ok(false),
        }
        if self.most.is_some() && self.most < self.least {
            return Err("clc_version_max is below clc_version_min".into());
        }
        Ok(true)
    }

    pub fn has_own_options(&self) -> bool {
        !self.options.is_empty()
    }

    /// Skips a device that the file is not for.
    pub fn options(&self, device: &Device, version: Version) -> Result<String> {
        // A query belongs in a reproducer only if it is the fault.
        let ask = || self.check_names(device).and_then(|()| languages(device, version));
        let languages = trace::paused(ask).or_else(|_| ask())?;
        let Some(language) = self.language(&languages) else {
            let least = self.least.unwrap_or(Version(1, 0));
            return Err(Stop::Skip(format!("the device lacks OpenCL C {least}")));
        };
        if language < Version(1, 1) || self.options.contains("-cl-std") {
            return Ok(self.options.clone());
        }
        Ok(format!("{} -cl-std=CL{language}", self.options).trim_start().into())
    }

    /// The same for SPIR-V, to which no version of OpenCL C applies.
    pub fn spirv_options(&self, device: &Device) -> Result<String> {
        trace::unless_at_fault(|| self.check_names(device))?;
        Ok(self.options.clone())
    }

    /// The newest up to 2.0. Most of 2.0 is optional in 3.0, so a file must ask for that.
    fn language(&self, listed: &[Version]) -> Option<Version> {
        let needs_features =
            self.requirements.iter().any(|need| matches!(need, Requirement::LanguageFeature(_)));
        let fitting = || {
            let fits = |language: &Version| {
                Some(*language) >= self.least && self.most.is_none_or(|most| *language <= most)
            };
            listed.iter().copied().filter(fits)
        };
        let asks_for_3 = needs_features || self.least > Some(C20);
        let from_3 = fitting().filter(|language| asks_for_3 && *language >= C30).min();
        from_3.or(fitting().filter(|language| *language <= C20).max())
    }

    fn check_names(&self, device: &Device) -> Result {
        let matching = |key: &str, regex: &Regex, name: String| match regex.is_match(&name) {
            true => Ok(()),
            false => Err(Stop::Skip(format!("{name:?} does not match the {key} {regex}"))),
        };
        if let Some(regex) = &self.device_name {
            matching("device_regex", regex, device.text(named!(CL_DEVICE_NAME))?)?;
        }
        if let Some(regex) = &self.platform_name {
            matching(
                "platform_regex",
                regex,
                platform_of(device)?.text(named!(CL_PLATFORM_NAME))?,
            )?;
        }
        for name in &self.platform_extensions {
            let listed = platform_of(device)?.text(named!(CL_PLATFORM_EXTENSIONS))?;
            if !listed.split_whitespace().any(|listed| listed == name) {
                return Err(Stop::Skip(format!("the platform lacks {name}")));
            }
        }
        Ok(())
    }
}

fn platform_of(device: &Device) -> Result<Platform> {
    let raw: usize = device.get(named!(CL_DEVICE_PLATFORM))?;
    let is_it = |platform: &Platform| Arg::<cl_platform_id>::raw(&platform).addr() == raw;
    let found = Platform::all()?.into_iter().find(is_it);
    found.ok_or_else(|| Stop::fail("CL_DEVICE_PLATFORM is none of the platforms"))
}

/// Each OpenCL C that the device compiles.
fn languages(device: &Device, version: Version) -> Result<Vec<Version>> {
    let mut languages = vec![Version(1, 0), Version(1, 1), Version(1, 2)];
    if version >= C30 {
        let listed = device.info_list::<cl_version>(named!(CL_DEVICE_OPENCL_C_ALL_VERSIONS))?;
        let packed =
            listed.values().iter().step_by(size_of::<cl_name_version>() / size_of::<cl_version>());
        languages.extend(packed.map(|packed| Version(packed >> 22, packed >> 12 & 0x3ff)));
    } else if version >= C20
        && device.text(named!(CL_DEVICE_OPENCL_C_VERSION))?.starts_with("OpenCL C 2")
    {
        languages.push(C20);
    }
    Ok(languages)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_language_is_the_newest_that_needs_no_optional_feature() {
        let (c11, c12) = (Version(1, 1), Version(1, 2));
        let (lean, full) = ([c11, c12, C30], [c11, c12, C20, C30]);
        for (key, value, on_lean, on_full) in [
            ("clc_version_min", "10", Some(c12), Some(C20)),
            ("clc_version_max", "11", Some(c11), Some(c11)),
            ("clc_version_min", "20", None, Some(C20)),
            ("clc_version_min", "30", Some(C30), Some(C30)),
            ("clc_version_min", "31", None, None),
            ("require_device_features", "__opencl_c_pipes", Some(C30), Some(C30)),
        ] {
            let mut target = Target::default();
            target.set(key, value).unwrap();
            assert_eq!(
                (target.language(&lean), target.language(&full)),
                (on_lean, on_full),
                "{key}: {value}"
            );
        }
    }
}
