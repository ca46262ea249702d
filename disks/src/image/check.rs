//! Finds everything that is wrong with an image.

use super::Image;
use crate::{Damage, Disk, Error, Name};

impl Image {
    /// Every fault, at most one of each kind for each file. A sound disk has none.
    pub fn check(&self) -> Vec<Damage> {
        let pointers = self.directory().into_iter();
        let mut faults: Vec<_> = pointers.filter(|&at| self.name_at(at).is_none()).map(Damage::BadDescriptor).collect();

        let files: Vec<_> = self.files().collect();
        faults.extend(files.windows(2).filter(|pair| pair[0].0 >= pair[1].0).map(|pair| Damage::Unsorted(pair[1].0)));

        let mut taken = vec![false; self.sectors()];
        for (name, descriptor) in files {
            faults.extend(self.fault_in_contents(name));
            let sectors = self.sectors_of(descriptor);
            let shared = sectors.iter().filter(|&&sector| std::mem::replace(&mut taken[sector], true)).min();
            faults.extend(shared.map(|&sector| Damage::Shared { name, sector }));
            let free = sectors.iter().find(|&&sector| !self.is_marked(sector / self.unit_size()));
            faults.extend(free.map(|&sector| Damage::MarkedFree { name, sector }));
        }

        let owned = self.owned_units();
        let lost = (0..self.units()).filter(|&unit| self.is_marked(unit) && !owned[unit]).count();
        faults.extend((lost > 0).then(|| Damage::Lost(lost * self.unit_size())));
        faults
    }

    fn fault_in_contents(&self, name: Name) -> Option<Damage> {
        match self.read(&name).map(|file| file.records().map(drop)) {
            Err(Error::Damaged(damage)) => Some(damage),
            Ok(Err(Error::Damaged(damage))) => Some(Damage::InFile { name, damage: Box::new(damage) }),
            _ => None,
        }
    }
}
