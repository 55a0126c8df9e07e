//! The worker's side of a crash: it tells where it was, and then dies as it would have.
//!
//! The heap may be spoiled or locked by then, so nothing here allocates.

use std::borrow::Cow;
use std::fs::File;
use std::io::{Cursor, Write};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use super::Reply;
use super::crash::Word;

/// Enough to get past the frames of the handler and of the C library.
const MOST_FRAMES: usize = 40;

static CHANNEL: OnceLock<File> = OnceLock::new();

/// Call it before the driver is loaded, which may put its own handlers in front of ours.
pub fn report_to(channel: File) {
    CHANNEL.get_or_init(|| channel);
    // The unwinder sets itself up on its first use.
    backtrace::trace(|_| false);
    os::install();
}

fn send(word: Word) -> Option<()> {
    // Short enough for a pipe to keep it in one piece.
    let mut line = Cursor::new([0; 1024]);
    line.write_all(b"\n").ok()?;
    serde_json::to_writer(&mut line, &Reply::Crash(word)).ok()?;
    line.write_all(b"\n").ok()?;
    CHANNEL.get()?.write_all(&line.get_ref()[..line.position() as usize]).ok()
}

/// The library that holds an address.
struct Place {
    path: &'static str,
    base: usize,
    symbol: &'static str,
}

fn tell() {
    static HAS_BEGUN: AtomicBool = AtomicBool::new(false);
    if HAS_BEGUN.swap(true, Ordering::SeqCst) {
        // Another thread is telling, and must not be cut short.
        return std::thread::sleep(std::time::Duration::from_millis(300));
    }
    if cl::activity::may_be_kernel() {
        send(Word::InKernel);
    }
    let own = os::place_of(tell as fn() as usize).map(|place| place.base);
    let mut left = MOST_FRAMES;
    let each = |frame: &backtrace::Frame| {
        let address = frame.ip() as usize;
        let word = match os::place_of(address) {
            Some(place) if os::is_signal_frame(address, &place) => Some(Word::SignalFrame),
            Some(place) if Some(place.base) == own => None,
            Some(Place { path, base, symbol }) => Some(Word::Frame {
                library: Cow::Borrowed(path.rsplit(['/', '\\']).next().unwrap_or(path)),
                offset: address - base,
                start: (frame.symbol_address() as usize).saturating_sub(base),
                symbol: Cow::Borrowed(symbol.get(..600).unwrap_or(symbol)),
            }),
            None => None,
        };
        word.and_then(send);
        left -= 1;
        left > 0
    };
    // SAFETY: no other thread of ours is unwinding in this way.
    unsafe { backtrace::trace_unsynchronized(each) };
}

#[cfg(unix)]
mod os {
    use std::ffi::{CStr, c_char, c_int, c_void};
    use std::mem::zeroed;
    use std::ptr::null_mut;
    use std::sync::OnceLock;
    use std::sync::atomic::{AtomicI32, Ordering};

    use libc::{SIGABRT, SIGALRM, SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGTRAP, sigaction, siginfo_t};

    use super::Place;

    const SIGNALS: [c_int; 6] = [SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGABRT];

    /// After this, a handler that waits for a lock is given up.
    const MOST_SECONDS: u32 = 3;

    /// Those of Rust, which reports an overflow of the stack, or of a sanitizer.
    static EARLIER: OnceLock<[sigaction; 6]> = OnceLock::new();
    static FATAL: AtomicI32 = AtomicI32::new(0);

    type Handler = extern "C" fn(c_int, *mut siginfo_t, *mut c_void);

    pub fn install() {
        // SAFETY: zeros are a valid `sigaction`, and the handler lives as long as the process.
        let replace = |signal: c_int| unsafe {
            let (mut ours, mut earlier): (sigaction, sigaction) = zeroed();
            ours.sa_sigaction = on_signal as Handler as usize;
            // On the thread's own stack, since the spare one that Rust makes is too small to unwind.
            ours.sa_flags = libc::SA_SIGINFO;
            sigaction(signal, &ours, &mut earlier);
            earlier
        };
        EARLIER.get_or_init(|| SIGNALS.map(replace));
    }

    extern "C" fn on_signal(signal: c_int, info: *mut siginfo_t, _: *mut c_void) {
        FATAL.store(signal, Ordering::SeqCst);
        // SAFETY: the calls are among those that a handler may make, and the actions are valid.
        unsafe {
            for (signal, earlier) in SIGNALS.iter().zip(EARLIER.get().into_iter().flatten()) {
                sigaction(*signal, earlier, null_mut());
            }
            libc::signal(SIGALRM, give_up as extern "C" fn(c_int) as usize);
            libc::alarm(MOST_SECONDS);
            super::tell();
            libc::alarm(0);
            // A bad access comes again by itself, and so reaches the earlier handler as it was.
            if !matches!(signal, SIGSEGV | SIGBUS) {
                libc::raise(signal);
            } else if info.as_ref().is_none_or(|info| info.si_code <= 0) {
                give_up(signal);
            }
        }
    }

    extern "C" fn give_up(_: c_int) {
        let signal = FATAL.load(Ordering::SeqCst);
        // SAFETY: a handler may make these calls.
        unsafe {
            let mut set: libc::sigset_t = zeroed();
            libc::sigaddset(&mut set, signal);
            libc::signal(signal, libc::SIG_DFL);
            libc::pthread_sigmask(libc::SIG_UNBLOCK, &set, null_mut());
            libc::raise(signal);
        }
    }

    /// Whether a handler returns to `address`: in the C library on x86-64, and in the vDSO elsewhere.
    #[cfg_attr(not(target_os = "linux"), allow(unused_variables))]
    pub fn is_signal_frame(address: usize, place: &Place) -> bool {
        #[cfg(target_os = "linux")]
        // SAFETY: it only asks. The action is that of `give_up`, so the C library has filled it in.
        unsafe {
            let mut action: sigaction = zeroed();
            sigaction(SIGALRM, null_mut(), &mut action);
            if action.sa_restorer.is_some_and(|restorer| restorer as usize == address) {
                return true;
            }
        }
        ["linux-vdso", "linux-gate", "[vdso]"].iter().any(|name| place.path.starts_with(name))
            || place.symbol == "_sigtramp"
    }

    pub fn place_of(address: usize) -> Option<Place> {
        // SAFETY: the loader's strings last while their library is loaded, and we are about to die.
        unsafe {
            let text = |text: *const c_char| {
                text.as_ref()
                    .and_then(|text| CStr::from_ptr(text).to_str().ok())
                    .unwrap_or_default()
            };
            let mut info: libc::Dl_info = zeroed();
            (libc::dladdr(address as *const c_void, &mut info) != 0).then(|| Place {
                path: text(info.dli_fname),
                base: info.dli_fbase as usize,
                symbol: text(info.dli_sname),
            })
        }
    }
}

#[cfg(windows)]
mod os {
    use std::ffi::c_void;

    use super::Place;

    const EXCEPTION_CONTINUE_SEARCH: i32 = 0;
    const FROM_ADDRESS_AND_UNCHANGED_REFCOUNT: u32 = 0x6;

    type Filter = extern "system" fn(*const c_void) -> i32;

    #[link(name = "kernel32")]
    unsafe extern "system" {
        safe fn SetUnhandledExceptionFilter(filter: Filter) -> Option<Filter>;
        fn GetModuleHandleExA(flags: u32, address: usize, module: *mut usize) -> i32;
        fn GetModuleFileNameA(module: usize, path: *mut u8, size: u32) -> u32;
    }

    pub fn install() {
        extern "system" fn on_exception(_: *const c_void) -> i32 {
            super::tell();
            EXCEPTION_CONTINUE_SEARCH
        }
        SetUnhandledExceptionFilter(on_exception);
    }

    pub fn is_signal_frame(_: usize, _: &Place) -> bool {
        false
    }

    /// The path lasts until the next call.
    pub fn place_of(address: usize) -> Option<Place> {
        const ROOM: usize = 512;
        static mut PATH: [u8; ROOM] = [0; ROOM];
        let (mut base, path) = (0, (&raw mut PATH).cast::<u8>());
        // SAFETY: only one thread tells of a crash, and it is done with the last path.
        unsafe {
            let found = GetModuleHandleExA(FROM_ADDRESS_AND_UNCHANGED_REFCOUNT, address, &mut base);
            let length = (found != 0).then(|| GetModuleFileNameA(base, path, ROOM as u32))?;
            let bytes = std::slice::from_raw_parts(path, length as usize);
            let name = bytes.rsplit(|byte| *byte == b'\\').next()?;
            Some(Place { path: str::from_utf8(name).ok()?, base, symbol: "" })
        }
    }
}
