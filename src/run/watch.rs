//! Noticing that a file has been saved.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use anyhow::{Context, Result};
use notify::{Event, RecommendedWatcher, RecursiveMode, Watcher};

/// An editor's save is several steps, which are over when nothing has happened for this long.
const QUIET: Duration = Duration::from_millis(20);

pub struct Watch {
    _watcher: RecommendedWatcher,
    changes: Receiver<()>,
}

impl Watch {
    /// It watches the folder, as many editors save by putting a new file in the old one's place.
    pub fn new(file: &Path) -> Result<Watch> {
        let watch = || -> Result<Watch> {
            let (file, (sender, changes)) = (file.canonicalize()?, channel());
            let folder = file.parent().context("it is in no folder")?.to_owned();
            let is_file = move |path: &PathBuf| path.file_name() == file.file_name();
            let mut watcher = notify::recommended_watcher(move |event: notify::Result<Event>| {
                if event.is_ok_and(|it| (it.kind.is_create() || it.kind.is_modify()) && it.paths.iter().any(&is_file)) {
                    sender.send(()).ok();
                }
            })?;
            watcher.watch(&folder, RecursiveMode::NonRecursive)?;
            Ok(Watch { _watcher: watcher, changes })
        };
        watch().with_context(|| format!("cannot watch {}", file.display()))
    }

    /// Whether it has been saved since the last call, or is within this time.
    pub fn is_saved(&self, within: Duration) -> bool {
        let has_changed = self.changes.recv_timeout(within).is_ok();
        while has_changed && self.changes.recv_timeout(QUIET).is_ok() {}
        has_changed
    }
}
