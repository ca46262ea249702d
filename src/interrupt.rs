//! Ctrl-C, a hang-up and a request to end. They stop a run at its next frame, so that open files are written out.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock};

use anyhow::{Result, ensure};
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

/// The signal that has come, or 0.
static CAUGHT: LazyLock<Arc<AtomicUsize>> = LazyLock::new(Arc::default);

/// With `pause`, Ctrl-C sets that and ends nothing.
pub fn catch(pause: Option<Arc<AtomicBool>>) -> Result<()> {
    let ends_on = |signal| flag::register_usize(signal, CAUGHT.clone(), signal as usize);
    match pause {
        Some(pause) => flag::register(SIGINT, pause)?,
        None => ends_on(SIGINT)?,
    };
    ends_on(SIGTERM)?;
    #[cfg(unix)]
    if !is_under_nohup() {
        ends_on(libc::SIGHUP)?;
    }
    Ok(())
}

#[cfg(unix)]
fn is_under_nohup() -> bool {
    // SAFETY: zeros are a valid `sigaction`, and without a new action the call only fills in the present one.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(libc::SIGHUP, std::ptr::null(), &mut action) == 0 && action.sa_sigaction == libc::SIG_IGN
    }
}

/// Fails once a signal has come.
pub fn check() -> Result<()> {
    ensure!(CAUGHT.load(Ordering::Relaxed) == 0, "interrupted");
    Ok(())
}

/// Ends the process as the signal would have, if one has come.
pub fn pass_on() {
    if let signal @ 1.. = CAUGHT.load(Ordering::Relaxed) {
        signal_hook::low_level::emulate_default_handler(signal as i32).ok();
    }
}
