//! Whether what the process holds keeps growing.

use sysinfo::{Process, ProcessRefreshKind, ProcessesToUpdate, System};

/// Something that a process holds.
pub struct Gauge {
    pub unit: &'static str,
    /// `None` where the system does not tell.
    read: fn(&Process) -> Option<u64>,
    /// The least growth that counts, in a stretch of so many rounds.
    least: fn(u64) -> u64,
}

pub const GAUGES: [Gauge; 5] = [
    // It is exact, so it shows the smallest objects too.
    Gauge {
        unit: "bytes of malloc",
        read: |_| in_use(),
        least: |rounds| (32 * rounds).max(128 << 10),
    },
    // It shows large buffers that are hardly written. Threads and pools take theirs in large steps.
    Gauge {
        unit: "bytes of address space",
        read: |process| Some(process.virtual_memory()),
        least: |rounds| (rounds << 20).max(256 << 20),
    },
    Gauge {
        unit: "bytes of memory",
        read: |process| Some(process.memory()),
        least: |rounds| (rounds << 10).max(1 << 20),
    },
    Gauge {
        unit: "threads",
        read: |process| Some(process.tasks()?.len() as u64),
        least: |rounds| rounds.div_ceil(2),
    },
    Gauge {
        unit: "open files",
        read: |process| Some(process.open_files()? as u64),
        least: |rounds| rounds.div_ceil(2),
    },
];

#[cfg(all(target_os = "linux", target_env = "gnu"))]
fn in_use() -> Option<u64> {
    // SAFETY: it only reads the allocator's counts. `mallinfo2` would need glibc 2.33.
    let counts = unsafe { libc::mallinfo() };
    Some(counts.uordblks.wrapping_add(counts.hblkhd).cast_unsigned().into())
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
fn in_use() -> Option<u64> {
    None
}

/// A value of each gauge.
pub type Reading = [Option<u64>; GAUGES.len()];

pub fn read() -> Reading {
    let mut system = System::new();
    let process = sysinfo::get_current_pid().ok().and_then(|id| {
        let wanted = ProcessRefreshKind::nothing().with_memory().with_tasks();
        system.refresh_processes_specifics(ProcessesToUpdate::Some(&[id]), false, wanted);
        system.process(id)
    });
    GAUGES.map(|gauge| (gauge.read)(process?))
}

impl Gauge {
    /// The least growth for each round, if every stretch between two `values` has some. A pool or a
    /// cache stops growing, or grows by steps with pauses between.
    pub fn slope(&self, values: &[u64], rounds: u64) -> Option<f64> {
        let least = values.windows(2).map(|pair| pair[1].saturating_sub(pair[0])).min()?;
        (least >= (self.least)(rounds)).then(|| least as f64 / rounds as f64)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_steady_growth_has_a_slope() {
        let threads = &GAUGES[3];
        assert_eq!(threads.slope(&[5, 15, 25, 36], 10), Some(1.0));
        assert_eq!(threads.slope(&[5, 15, 25, 25], 10), None);
        assert_eq!(threads.slope(&[5, 500, 500, 1000], 10), None);
        assert_eq!(threads.slope(&[5, 6, 7, 8], 10), None);
    }

    #[test]
    fn the_memory_of_this_process_can_be_read() {
        assert!(read()[2] > Some(1 << 20));
    }
}
