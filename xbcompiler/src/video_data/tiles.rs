//! A picture as Screen2's image, patterns and colours.

use super::Area;

const WIDTH: usize = 256;
const CELLS: usize = 768;
pub const SCREEN2_PATTERNS: usize = 4096;
pub const SCREEN2_COLOURS: usize = 6144;

#[derive(Debug, thiserror::Error, PartialEq, Eq)]
pub enum PictureError {
    #[error("the 8x8 cell at x={0}, y={1} has more than two colours")]
    TooColourful(usize, usize),
    #[error("it needs {0} sets of eight characters with one pair of colours, and Screen2 has 32")]
    TooDetailed(usize),
}

struct Set {
    /// The foreground, then the background.
    colours: [u8; 2],
    patterns: Vec<[u8; 8]>,
}

impl Set {
    fn pattern(&self, cell: &[u8]) -> Option<[u8; 8]> {
        let row =
            |row: usize| cell[8 * row..][..8].iter().fold(0, |bits, &dot| bits << 1 | u8::from(dot == self.colours[0]));
        cell.iter().all(|dot| self.colours.contains(dot)).then(|| std::array::from_fn(row))
    }
}

/// `dots` has the video chip's colour for each of 256x192 pixels. Codes from 128 are used first, to spare the font.
pub fn tiles(dots: &[u8]) -> Result<Vec<Area>, PictureError> {
    let mut cells = Vec::new();
    for (x, y) in (0..CELLS).map(|cell| (cell % 32 * 8, cell / 32 * 8)) {
        let cell: Vec<u8> = (0..64).map(|dot| dots[(y + dot / 8) * WIDTH + x + dot % 8]).collect();
        let colours = [cell.iter().copied().max(), cell.iter().copied().min()].map(Option::unwrap_or_default);
        if !cell.iter().all(|dot| colours.contains(dot)) {
            return Err(PictureError::TooColourful(x, y));
        }
        cells.push((cells.len(), colours, cell));
    }
    // Plain cells go last, since any set that has their colour can take them.
    cells.sort_by_key(|(_, [foreground, background], _)| foreground == background);
    let (mut sets, mut places) = (Vec::<Set>::new(), vec![(0, 0); CELLS]);
    for (at, colours, cell) in cells {
        let fitting: Vec<_> =
            sets.iter().enumerate().filter_map(|(index, set)| Some((index, set.pattern(&cell)?))).collect();
        let known = |&(index, pattern): &(usize, [u8; 8])| {
            Some((index, sets[index].patterns.iter().position(|its| *its == pattern)?))
        };
        if let Some(place) = fitting.iter().find_map(known) {
            places[at] = place;
            continue;
        }
        let index =
            fitting.iter().map(|&(index, _)| index).find(|&index| sets[index].patterns.len() < 8).unwrap_or(sets.len());
        sets.extend((index == sets.len()).then(|| Set { colours, patterns: Vec::new() }));
        places[at] = (index, sets[index].patterns.len());
        let pattern = sets[index].pattern(&cell);
        sets[index].patterns.extend(pattern);
    }
    // The sets' places in the tables, where codes have 96 added: codes 128-255, 0-31, and then 127 down to 32.
    let order: Vec<usize> = (28..32).chain(0..16).chain((16..28).rev()).collect();
    if sets.len() > order.len() {
        return Err(PictureError::TooDetailed(sets.len()));
    }
    let mut memory = std::collections::BTreeMap::new();
    for (set, &place) in sets.iter().zip(&order) {
        memory.insert(SCREEN2_COLOURS + place, set.colours[0] << 4 | set.colours[1]);
        memory.extend((SCREEN2_PATTERNS + 64 * place..).zip(set.patterns.concat().into_iter().chain([0; 64]).take(64)));
    }
    let memory: Vec<_> = memory.into_iter().collect();
    let area =
        |run: &[(usize, u8)]| Area { address: run[0].0 as u16, bytes: run.iter().map(|&(_, byte)| byte).collect() };
    let image = Area { address: 0, bytes: places.iter().map(|&(set, index)| (8 * order[set] + index) as u8).collect() };
    Ok(memory.chunk_by(|a, b| a.0 + 1 == b.0).map(area).chain([image]).collect())
}
