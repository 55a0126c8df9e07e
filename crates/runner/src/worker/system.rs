//! What differs between operating systems.

use std::fs::File;
use std::io;

pub use os::*;

/// Takes standard output for our own use. What anything else writes there goes to standard error.
pub fn take_stdout() -> io::Result<File> {
    let private = duplicate(io::stdout())?;
    // SAFETY: both descriptors are open. On Windows this also replaces the standard handle.
    if unsafe { libc::dup2(2, 1) } < 0 {
        return Err(io::Error::last_os_error());
    }
    Ok(private)
}

/// Takes standard input for our own use, and leaves an empty one. A driver that reads it would steal
/// requests, and on Windows one that so much as looks at it would wait behind our own read.
pub fn take_stdin() -> io::Result<File> {
    let private = duplicate(io::stdin())?;
    // SAFETY: the name is a C string, and the new descriptor is ours to close.
    unsafe {
        let empty = libc::open(NULL_DEVICE.as_ptr(), libc::O_RDONLY);
        if empty < 0 || libc::dup2(empty, 0) < 0 {
            return Err(io::Error::last_os_error());
        }
        libc::close(empty);
    }
    Ok(private)
}

/// Flushes what a driver has printed through C's buffers.
pub fn flush_c_streams() {
    // SAFETY: null means every stream.
    unsafe { libc::fflush(std::ptr::null_mut()) };
}

#[cfg(unix)]
mod os {
    use std::ffi::CStr;
    use std::fs::File;
    use std::io;
    use std::os::fd::AsFd;
    use std::os::unix::process::{CommandExt, ExitStatusExt};
    use std::process::{Child, Command, ExitStatus};

    pub(super) const NULL_DEVICE: &CStr = c"/dev/null";

    pub(super) fn duplicate(stream: impl AsFd) -> io::Result<File> {
        Ok(stream.as_fd().try_clone_to_owned()?.into())
    }

    /// Gives the worker a process group, which Ctrl-C does not reach and one signal can kill.
    pub fn set_apart(command: &mut Command) {
        command.process_group(0);
    }

    pub fn adopt_descendants() {}

    /// Whether a signal ended it that users, schedulers and the system send, and no bug raises.
    pub fn was_told_to_end(status: ExitStatus) -> bool {
        use libc::{SIGHUP, SIGINT, SIGKILL, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGXCPU};
        let sent = [SIGHUP, SIGINT, SIGKILL, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGXCPU];
        status.signal().is_some_and(|signal| sent.contains(&signal))
    }

    /// Kills a worker and whatever its driver has started.
    pub fn kill_family(child: &mut Child) {
        // SAFETY: the group is the one that `set_apart` made.
        unsafe { libc::killpg(child.id() as libc::pid_t, libc::SIGKILL) };
    }

    pub fn kill_own_family() -> ! {
        // SAFETY: only a runner's worker leads a group of this number.
        unsafe {
            libc::killpg(libc::getpid(), libc::SIGKILL);
            libc::_exit(1)
        }
    }
}

#[cfg(windows)]
mod os {
    use std::ffi::CStr;
    use std::fs::File;
    use std::io;
    use std::os::windows::io::AsHandle;
    use std::os::windows::process::CommandExt;
    use std::process::{Child, Command, ExitStatus};

    use win32job::{ExtendedLimitInfo, Job};

    const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;
    const SEM_FAILCRITICALERRORS_AND_NOGPFAULTERRORBOX: u32 = 0x3;

    #[link(name = "kernel32")]
    unsafe extern "system" {
        safe fn SetErrorMode(mode: u32) -> u32;
        safe fn GetCurrentProcess() -> isize;
        safe fn TerminateProcess(process: isize, code: u32) -> i32;
    }

    pub(super) const NULL_DEVICE: &CStr = c"NUL";

    pub(super) fn duplicate(stream: impl AsHandle) -> io::Result<File> {
        Ok(stream.as_handle().try_clone_to_owned()?.into())
    }

    /// Keeps Ctrl-C from the worker.
    pub fn set_apart(command: &mut Command) {
        command.creation_flags(CREATE_NEW_PROCESS_GROUP);
    }

    /// Makes this process's descendants die with it, and a crash end it without a dialog.
    pub fn adopt_descendants() {
        SetErrorMode(SEM_FAILCRITICALERRORS_AND_NOGPFAULTERRORBOX);
        // A job that forbids nesting already looks after its processes.
        if let Ok(job) =
            Job::create_with_limit_info(ExtendedLimitInfo::new().limit_kill_on_job_close())
        {
            let _ = job.assign_current_process();
            std::mem::forget(job);
        }
    }

    /// Whether Ctrl-Break, or the closing of its console, ended it.
    pub fn was_told_to_end(status: ExitStatus) -> bool {
        const STATUS_CONTROL_C_EXIT: u32 = 0xC000_013A;
        status.code() == Some(STATUS_CONTROL_C_EXIT as i32)
    }

    pub fn kill_family(child: &mut Child) {
        let _ = child.kill();
    }

    /// Unlike `exit`, runs no code of a driver that may be stuck.
    pub fn kill_own_family() -> ! {
        TerminateProcess(GetCurrentProcess(), 1);
        std::process::abort()
    }
}
