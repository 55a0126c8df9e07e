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

pub const GAUGES: [Gauge; 3] = [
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
        let threads = &GAUGES[1];
        assert_eq!(threads.slope(&[5, 15, 25, 36], 10), Some(1.0));
        assert_eq!(threads.slope(&[5, 15, 25, 25], 10), None);
        assert_eq!(threads.slope(&[5, 500, 500, 1000], 10), None);
        assert_eq!(threads.slope(&[5, 6, 7, 8], 10), None);
    }

    #[test]
    fn the_memory_of_this_process_can_be_read() {
        assert!(read()[0] > Some(1 << 20));
    }
}
