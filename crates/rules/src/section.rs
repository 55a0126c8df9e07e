//! Places in the published specifications.

use std::collections::HashMap;
use std::sync::LazyLock;

const SITE: &str = "https://registry.khronos.org/OpenCL";

/// By document and anchor, the number of the section. `cargo xtask anchors` makes the list.
static NUMBERS: LazyLock<HashMap<(&str, &str), &str>> = LazyLock::new(|| {
    let entry = |line: &'static str| {
        let mut cells = line.split('\t');
        Some(((cells.next()?, cells.next()?), cells.next()?))
    };
    include_str!("../../../lists/spec-anchors.tsv").lines().skip(1).filter_map(entry).collect()
});

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Section {
    document: &'static str,
    page: Page,
    pub anchor: &'static str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Page {
    Khronos(&'static str),
    /// The file of one extension. It is cited by its own section numbers, and not linked into.
    Vendor(&'static str),
}

/// The name of a function, a constant or an extension is an anchor too.
pub const fn api(anchor: &'static str) -> Section {
    Section { document: "API", page: Page::Khronos("OpenCL_API"), anchor }
}

pub const fn opencl_c(anchor: &'static str) -> Section {
    Section { document: "OpenCL C", page: Page::Khronos("OpenCL_C"), anchor }
}

pub const fn spirv_env(anchor: &'static str) -> Section {
    Section { document: "SPIR-V Environment", page: Page::Khronos("OpenCL_Env"), anchor }
}

/// `file` lies in the registry's folder of extensions.
pub const fn vendor(extension: &'static str, file: &'static str, section: &'static str) -> Section {
    Section { document: extension, page: Page::Vendor(file), anchor: section }
}

impl Section {
    /// Such as "API 5.2.2"; `None` if the document has no such anchor.
    pub fn citation(self) -> Option<String> {
        let number = match self.page {
            Page::Khronos(_) => NUMBERS.get(&(self.document, self.anchor))?,
            Page::Vendor(_) => self.anchor,
        };
        Some(format!("{} {number}", self.document))
    }

    pub fn link(self) -> String {
        match self.page {
            Page::Khronos(page) => format!("{SITE}/specs/unified/html/{page}.html#{}", self.anchor),
            Page::Vendor(file) => format!("{SITE}/extensions/{file}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_anchor_gives_its_section_in_its_own_document() {
        assert_eq!(api("clEnqueueFillBuffer").citation().unwrap(), "API 5.2.3");
        assert_eq!(opencl_c("relative-error-as-ulps").citation().unwrap(), "OpenCL C 7.4");
        assert_eq!(opencl_c("clEnqueueFillBuffer").citation(), None);
    }
}
