//! Tries kernels on one worker, and shrinks those that go wrong.

use std::path::Path;

use anyhow::{Error, Result, bail};
use generated::{Build, Kernel, Launch};
use report::{Attempt, Status};
use runner::Probe;

use super::HuntArgs;
use super::record::{Find, Record};

/// A shrunk kernel must go wrong in the same way as the first.
fn symptom(attempt: &Attempt) -> Option<&'static str> {
    match attempt.status {
        Status::Fail if attempt.checks > 0 => Some("wrong"),
        Status::Fail => Some("refused"),
        Status::Crash => Some("crash"),
        Status::Timeout => Some("hang"),
        Status::Skip | Status::Pass | Status::Warn | Status::Error => None,
    }
}

pub struct Hunter<'a> {
    pub probe: Probe<'a>,
    pub mailbox: &'a Path,
    pub record: &'a Record,
    pub args: &'a HuntArgs,
}

impl Hunter<'_> {
    /// `None` after Ctrl-C.
    fn attempt(&mut self, launch: &Launch, build: Build) -> Result<Option<Attempt>> {
        generated::post(self.mailbox, launch, build)?;
        match self.probe.attempt()? {
            Some(Attempt { status: Status::Error, message, .. }) => {
                bail!("clproof went wrong: {}", message.unwrap_or_default())
            }
            attempt => Ok(attempt),
        }
    }

    pub fn try_seed(&mut self, seed: u64) -> Result<()> {
        let (kernel, launch) = generated::generate(seed).map_err(Error::msg)?;
        self.try_kernel(seed, kernel, launch)
    }

    fn try_kernel(&mut self, seed: u64, kernel: Kernel, launch: Launch) -> Result<()> {
        let wanted = self.args.build.as_deref();
        for build in Build::BOTH.into_iter().filter(|b| wanted.is_none_or(|name| name == b.name()))
        {
            let Some(attempt) = self.attempt(&launch, build)? else { break };
            if attempt.status == Status::Skip
                && let Some((kernel, launch)) =
                    generated::halve(seed, &kernel).map_err(Error::msg)?
            {
                return self.try_kernel(seed, kernel, launch);
            }
            self.record.note(seed, build, &attempt)?;
            if let Some(symptom) = symptom(&attempt) {
                let find = self.record.open(seed, build, symptom, &launch)?;
                // The other build most often shows the same fault.
                return self.pursue(find, kernel, launch);
            }
        }
        Ok(())
    }

    fn pursue(&mut self, find: Find, kernel: Kernel, launch: Launch) -> Result<()> {
        let mut best = (kernel.clone(), launch.clone());
        // A kernel that went wrong may have damaged the driver.
        self.probe.renew();
        let recurs = |again: Attempt| symptom(&again) == Some(find.symptom);
        let mut is_shrunk = false;
        if !self.args.no_shrink && self.attempt(&launch, find.build)?.is_some_and(recurs) {
            // The error `None` is Ctrl-C.
            let ended: Result<Kernel, Option<Error>> =
                generated::shrink(kernel, &mut |kernel, launch| {
                    let goes_wrong = recurs(self.attempt(&launch, find.build)?.ok_or(None)?);
                    if goes_wrong {
                        find.keep(&launch)?;
                        best = (kernel.clone(), launch);
                    }
                    Ok(goes_wrong)
                });
            is_shrunk = ended.map(|_| true).or_else(|error| error.map_or(Ok(false), Err))?;
            self.probe.renew();
        }

        let mut reproducer = self.reproducer(&find, &best.1)?;
        if reproducer.is_none() && best.1 != launch {
            // The fault comes and goes, and has led the shrinking astray.
            find.keep(&launch)?;
            (reproducer, best.1, is_shrunk) = (self.reproducer(&find, &launch)?, launch, false);
        }
        let ingredients = is_shrunk.then(|| generated::ingredients(&best.0));
        self.record.close(find, best.1.source.lines().count(), ingredients, reproducer)
    }

    fn reproducer(&self, find: &Find, launch: &Launch) -> Result<Option<String>> {
        generated::post(self.mailbox, launch, find.build)?;
        let again = self.probe.reproducer()?;
        Ok(again.filter(|it| symptom(&it.failure) == Some(find.symptom)).map(|it| it.source))
    }
}
