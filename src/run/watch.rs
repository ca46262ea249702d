//! Noticing that a file has been saved.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use anyhow::{Context, Result};
use notify::{Event, RecommendedWatcher, RecursiveMode, Watcher};
use workbench::Source;

use crate::host::Host;

/// An editor's save is several steps, which are over when nothing has happened for this long.
const QUIET: Duration = Duration::from_millis(20);

pub struct Watch {
    file: PathBuf,
    watcher: RefCell<RecommendedWatcher>,
    /// The program's file, and those that it includes or has asked for.
    files: RefCell<BTreeSet<PathBuf>>,
    changes: Receiver<PathBuf>,
}

impl Watch {
    pub fn new(file: &Path) -> Result<Watch> {
        let (sender, changes) = channel();
        let watcher = notify::recommended_watcher(move |event: notify::Result<Event>| {
            let saves = event.into_iter().filter(|it| it.kind.is_create() || it.kind.is_modify());
            saves.flat_map(|it| it.paths).for_each(|path| drop(sender.send(path)));
        })?;
        let watch = Watch { file: file.into(), watcher: watcher.into(), files: RefCell::default(), changes };
        watch.follow().with_context(|| format!("cannot watch {}", file.display()))?;
        Ok(watch)
    }

    /// It watches the folders, as many editors save by putting a new file in the old one's place.
    fn follow(&self) -> Result<()> {
        let wanted = Source::read(&Host, &self.file, None).map(|it| it.wanted_files(&Host)).unwrap_or_default();
        for file in [&self.file].into_iter().chain(&wanted) {
            // For a file that is not there yet, it waits for the first part of its path that is missing.
            let file = std::path::absolute(file)?;
            let first_missing = file.ancestors().take_while(|part| !part.exists()).last();
            let file = match first_missing.and_then(|part| part.parent().zip(part.file_name())) {
                Some((folder, name)) => folder.canonicalize()?.join(name),
                None => file.canonicalize()?,
            };
            let folder = file.parent().context("it is in no folder")?;
            self.watcher.borrow_mut().watch(folder, RecursiveMode::NonRecursive)?;
            self.files.borrow_mut().insert(file);
        }
        Ok(())
    }

    /// Whether any file of the program has been saved since the last call, or is within this time.
    pub fn is_saved(&self, within: Duration) -> bool {
        let mut paths = self.changes.recv_timeout(within).into_iter().chain(self.changes.try_iter());
        let has_changed = paths.any(|path| self.files.borrow().contains(&path));
        if has_changed {
            while self.changes.recv_timeout(QUIET).is_ok() {}
            self.follow().ok();
        }
        has_changed
    }
}
