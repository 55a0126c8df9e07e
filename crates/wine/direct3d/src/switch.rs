//! What `CLPROOF_DIRECT3D` asks for, as names between commas.

use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

const VARIABLE: &str = "CLPROOF_DIRECT3D";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Switch {
    /// Another vendor's adapter comes before Wine's.
    SecondAdapter,
    /// DXGI lists the Basic Render Driver last, as Windows does.
    SoftwareAdapter,
    /// Uploads and copies are done only when something follows or waits for them.
    Delay,
    /// The process aborts if two threads use an immediate context at once.
    WatchThreads,
    /// Every device is lost at the first upload.
    LoseDevice,
    /// The Direct3D 10 and 11 devices of the second adapter are lost from the start.
    LoseSecondAdapter,
    /// Direct3D 10 and 11 change one bit of every upload.
    SpoilUploads,
    /// The adapter lacks the DXGI formats of 16-bit signed normalised channels.
    FewFormats,
}

const NAMES: [(&str, Switch); 8] = [
    ("second_adapter", Switch::SecondAdapter),
    ("software_adapter", Switch::SoftwareAdapter),
    ("delay", Switch::Delay),
    ("watch_threads", Switch::WatchThreads),
    ("lose_device", Switch::LoseDevice),
    ("lose_second_adapter", Switch::LoseSecondAdapter),
    ("spoil_uploads", Switch::SpoilUploads),
    ("few_formats", Switch::FewFormats),
];

impl Switch {
    pub fn is_on(self) -> bool {
        static ON: LazyLock<Vec<Switch>> = LazyLock::new(|| {
            let find = |name: &str| match NAMES.iter().find(|(known, _)| *known == name) {
                Some((_, switch)) => *switch,
                None => report(&format!("{VARIABLE} has no switch {name:?}")),
            };
            let names = std::env::var(VARIABLE).unwrap_or_default();
            names.split(',').filter(|name| !name.is_empty()).map(find).collect()
        });
        ON.contains(&self)
    }
}

static IS_LOST: AtomicBool = AtomicBool::new(false);

pub fn note_upload() {
    IS_LOST.store(Switch::LoseDevice.is_on(), SeqCst);
}

pub fn is_lost() -> bool {
    IS_LOST.load(SeqCst)
}

/// For a misuse that real Direct3D would punish only now and then.
pub fn report(misuse: &str) -> ! {
    eprintln!("Direct3D wrapper: {misuse}");
    std::process::abort()
}
