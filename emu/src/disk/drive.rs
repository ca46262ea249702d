//! The drives, and all else that is plugged in from the host.

use std::collections::{BTreeMap, BTreeSet};

use disks::{Disk, Geometry, Image, ImageStore, Name, SECTOR, TiFile};

/// Takes bytes to the host, or says why it could not.
pub type Sink = Box<dyn FnMut(&[u8]) -> Result<(), String> + Send>;

/// Gives CLOCK's record for so many seconds after power-up.
pub type Clock = Box<dyn Fn(u64) -> String + Send>;

/// The devices that are printed to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Output {
    Pio,
    Rs232,
}

/// A disk in a drive.
pub struct Drive(Medium);

enum Medium {
    Image { bytes: Vec<u8>, store: Box<dyn ImageStore + Send>, unsaved: bool, single_density: bool },
    Files(Box<dyn Disk + Send>),
}

impl Drive {
    /// A sector image. `store` gets all of it after each DSR call that changed it.
    pub fn image(image: Image, store: impl ImageStore + Send + 'static) -> Drive {
        // Settled now, as formatting wipes the sector that says it.
        let Geometry { sectors_per_track, density, .. } = image.geometry();
        let single_density = image.sectors() <= Geometry::DSSD.sectors() && sectors_per_track <= 9 && density == 1;
        Drive(Medium::Image { bytes: image.into_bytes(), store: Box::new(store), unsaved: false, single_density })
    }

    /// Files without sectors, such as a host folder's.
    pub fn files(disk: Box<dyn Disk + Send>) -> Drive {
        Drive(Medium::Files(disk))
    }

    pub(super) fn sectors(&self) -> Option<&[u8]> {
        match &self.0 {
            Medium::Image { bytes, .. } => Some(bytes),
            Medium::Files(_) => None,
        }
    }

    pub(super) fn sector(&self, number: usize) -> Option<&[u8]> {
        self.sectors()?.get(number * SECTOR..(number + 1) * SECTOR)
    }

    pub(super) fn sectors_mut(&mut self) -> Option<&mut Vec<u8>> {
        let Medium::Image { bytes, unsaved, .. } = &mut self.0 else { return None };
        *unsaved = true;
        Some(bytes)
    }

    /// Takes over what another has written to the image.
    pub(super) fn refresh(&mut self) {
        if let Medium::Image { bytes, store, unsaved: false, .. } = &mut self.0
            && let Some(image) = store.changed()
        {
            *bytes = image.into_bytes();
        }
    }

    /// Whether TI's controller can read it: single density, 40 tracks a side.
    pub(super) fn is_single_density(&self) -> bool {
        matches!(self.0, Medium::Image { single_density: true, .. })
    }

    /// Works on the disk's files. A change has reached the host when this succeeds, and is undone when it fails.
    pub(super) fn with_files<T>(&mut self, work: impl FnOnce(&mut dyn Disk) -> disks::Result<T>) -> disks::Result<T> {
        match &mut self.0 {
            Medium::Files(disk) => work(disk.as_mut()),
            Medium::Image { .. } => self.with_image(|image| work(image)),
        }
    }

    pub(super) fn with_image<T>(&mut self, work: impl FnOnce(&mut Image) -> disks::Result<T>) -> disks::Result<T> {
        let Medium::Image { bytes, store, .. } = &mut self.0 else { return Err(disks::Error::NotAnImage) };
        let mut image = Image::from_bytes(bytes.clone())?;
        let result = work(&mut image)?;
        if image.as_bytes() != bytes {
            store.save(image.as_bytes())?;
            *bytes = image.into_bytes();
        }
        Ok(result)
    }
}

/// What is plugged in from the host. None of it is in a snapshot.
#[derive(Default)]
pub struct Devices {
    /// DSK1 to DSK4, and then [`Devices::TAPE`].
    pub drives: [Option<Drive>; Devices::DRIVES + 1],
    /// Whether TI's controller is there, to serve the images that it can read.
    pub has_controller: bool,
    pub built_files: BTreeMap<Name, TiFile>,
    pub outputs: [Option<Sink>; 2],
    pub clock: Option<Clock>,
    pub host_errors: Vec<String>,
    pub missing: BTreeSet<(usize, Name)>,
    pub uses: u64,
}

impl Devices {
    pub const DRIVES: usize = 4;
    /// The folder that has the cassette, if no drive has one.
    pub const TAPE: usize = Devices::DRIVES;
    /// TI's controller has no more than these.
    const CONTROLLER_DRIVES: usize = 3;

    pub fn insert(&mut self, unit: usize, mut drive: Drive) {
        if let Medium::Image { single_density, .. } = &mut drive.0 {
            *single_density &= unit < Devices::CONTROLLER_DRIVES;
        }
        self.drives[unit] = Some(drive);
    }

    /// The first drive that has a folder in it, which is also the device TIPI.
    pub(super) fn first_folder(&self) -> Option<usize> {
        self.drives[..Devices::DRIVES].iter().position(|drive| matches!(drive, Some(Drive(Medium::Files(_)))))
    }

    /// Saves the images that were written by the sector. One that can't be saved is tried again next time.
    pub fn save_images(&mut self) {
        for unit in 0..self.drives.len() {
            if let Some(Drive(Medium::Image { bytes, store, unsaved: unsaved @ true, .. })) = &mut self.drives[unit] {
                match store.save(bytes) {
                    Ok(()) => *unsaved = false,
                    Err(why) => self.report(why.to_string()),
                }
            }
        }
    }

    pub fn report(&mut self, why: String) {
        if !self.host_errors.contains(&why) {
            self.host_errors.push(why);
        }
    }
}
