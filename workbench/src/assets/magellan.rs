//! The characters and maps of Magellan, the map editor, for XB256's Screen2. Those with two colours for each row
//! of dots are for The Missing Link's bitmap.

use anyhow::{Context, Result, bail, ensure};
use xbcompiler::video_data::{Area, SCREEN2_COLOURS, SCREEN2_PATTERNS};

use super::{SECOND_SCREEN, bin, writer, writes};

/// BASIC adds this to a character's code, on the screen and in the tables.
const BIAS: u8 = 96;
const COLUMNS: usize = 32;
const ROWS: usize = 24;
const MOST_MAPS: usize = 255;

// The Missing Link's tables.
const BITMAP_COLOURS: u16 = 0;
const BITMAP_NAMES: u16 = 0x1800;
const BITMAP_PATTERNS: u16 = 0x2000;
const BITMAP_THIRD: u16 = 0x0800;
const BITMAP_CODES: u8 = 250;

#[derive(Default)]
struct Map {
    size: Vec<u8>,
    backdrop: u8,
    rows: Vec<Vec<u8>>,
}

#[derive(Default)]
struct Project {
    first_code: u8,
    colours: Vec<u8>,
    patterns: Vec<[u8; 8]>,
    row_colours: Vec<[u8; 8]>,
    /// Older files don't say, and have row colours only if they use them.
    is_bitmap: Option<bool>,
    maps: Vec<Map>,
    open: Option<Map>,
}

impl Project {
    fn read(&mut self, row: &str) -> Result<()> {
        let (key, value) = row.split_once(':').unwrap_or((row, ""));
        let numbers = || {
            value.split('|').map(str::parse).collect::<Result<Vec<u8>, _>>().ok().context("expected numbers up to 255")
        };
        match (key, &mut self.open) {
            ("CM", _) if matches!(value, "0" | "1") => self.is_bitmap = Some(value == "1"),
            ("CM", _) => bail!("its colour mode needs an F18A; Graphics 1 and Bitmap can be shown"),
            ("CR", _) => self.first_code = numbers()?[0],
            ("CC", _) => match numbers()?[..] {
                [ink @ ..16, paper @ ..16] => self.colours.push(ink << 4 | paper),
                _ => bail!("expected two colours"),
            },
            ("CH" | "CO", _) => {
                let rows = u64::from_str_radix(value, 16).ok().filter(|_| value.len() == 16);
                let table = if key == "CH" { &mut self.patterns } else { &mut self.row_colours };
                table.push(rows.context("expected 16 hexadecimal digits")?.to_be_bytes());
            }
            ("M+", None) => self.open = Some(Map::default()),
            ("MS", Some(map)) => map.size = numbers()?,
            ("MB", Some(map)) => map.backdrop = numbers()?[0] & 15,
            ("MP", Some(map)) => {
                // An empty cell is -1.
                let code = |cell: &str| if cell == "-1" { Ok(b' ') } else { cell.parse() };
                map.rows
                    .push(value.split('|').map(code).collect::<Result<_, _>>().context("expected character codes")?);
            }
            ("M-", Some(map)) => {
                let [width, height] = map.size[..] else { bail!("the map has no size") };
                let is_whole =
                    map.rows.len() == usize::from(height) && map.rows.iter().all(|row| row.len() == usize::from(width));
                ensure!(is_whole, "the map's cells are not {width}x{height}");
                self.maps.extend(self.open.take());
            }
            ("M+" | "MS" | "MB" | "MP" | "M-", _) => bail!("this is out of its place"),
            _ => {}
        }
        Ok(())
    }

    fn is_used(&self, code: u8) -> bool {
        self.maps.iter().flat_map(|map| &map.rows).any(|row| row.contains(&code))
    }

    /// Patterns that are blank and not used are left out, which keeps Screen2's own font.
    fn characters(&self) -> Vec<Area> {
        let wanted = (self.first_code..=255)
            .zip(&self.patterns)
            .filter(|(code, pattern)| **pattern != [0; 8] || self.is_used(*code));
        let wanted: Vec<_> = wanted.map(|(code, pattern)| (usize::from(code.wrapping_add(BIAS)), *pattern)).collect();
        let patterns = wanted.chunk_by(|a, b| a.0 + 1 == b.0).map(|run| Area {
            address: (SCREEN2_PATTERNS + 8 * run[0].0) as u16,
            bytes: run.iter().flat_map(|&(_, pattern)| pattern).collect(),
        });
        let mut colours = vec![0x10; 32];
        for (code, &pair) in (self.first_code..=255).step_by(8).zip(&self.colours) {
            colours[usize::from(code.wrapping_add(BIAS) / 8)] = pair;
        }
        patterns.chain([Area { address: SCREEN2_COLOURS as u16, bytes: colours }]).collect()
    }

    /// The SUB that gives each third of the bitmap all the characters.
    fn bitmap_characters(&self, name: &str) -> Result<String> {
        ensure!(self.row_colours.len() == self.patterns.len(), "it lacks the colours of some characters");
        if let Some(code) = (BITMAP_CODES..=255).find(|&code| self.is_used(code)) {
            bail!("it uses character {code}, and in bitmap mode those from {BITMAP_CODES} lie on the disk's buffers");
        }
        let (size, mut copies) = (8 * usize::from(BITMAP_CODES), String::new());
        let areas = [(BITMAP_PATTERNS, &self.patterns), (BITMAP_COLOURS, &self.row_colours)].map(|(address, table)| {
            let mut bytes = [vec![0; 8 * usize::from(self.first_code)], table.concat()].concat();
            bytes.resize(size, 0);
            for third in [1, 2] {
                copies += &format!("CALL MOVE(1,{address},{},{size})\n", address + third * BITMAP_THIRD);
            }
            Area { address, bytes }
        });
        Ok(format!("SUB {name}\nCALL LINK(\"CLEAR\")\n{}{copies}SUBEND\n", writes(&areas)))
    }
}

impl Map {
    /// Its constants and its SUB.
    fn drawing(&self, name: &str, is_bitmap: bool) -> String {
        let (names, bias) = if is_bitmap { (BITMAP_NAMES, 0) } else { (0, BIAS) };
        let (width, height) = (usize::from(self.size[0]), self.rows.len());
        let mut text = format!("CONST {name}_WIDTH={width},{name}_HEIGHT={height}\n");
        let backdrop = format!("CALL SCREEN({})\n", self.backdrop + 1);
        let cells = |row: &Vec<u8>| {
            let codes = row.iter().copied().chain(std::iter::repeat(b' ')).take(width.max(COLUMNS));
            codes.map(|code| code.wrapping_add(bias)).collect::<Vec<_>>()
        };
        if width <= COLUMNS && height <= ROWS {
            let mut bytes: Vec<u8> = self.rows.iter().flat_map(cells).collect();
            bytes.resize(COLUMNS * ROWS, b' ' + bias);
            return text + &writer(name, &backdrop, &[Area { address: names, bytes }]);
        }
        text += &format!("SUB {name}(ROW,COLUMN)\n{backdrop}");
        for (at, row) in (1..).zip(&self.rows) {
            let (offset, cells) =
                (format!("{COLUMNS}*({at}-ROW)"), format!("SEG$({},COLUMN,{COLUMNS})", bin(&cells(row))));
            let write = match is_bitmap {
                // A packed string is an address, a count and the bytes.
                true => format!(
                    "A={names}+{offset} :: C$={cells} :: CALL LINK(\"CWRITE\",CHR$(INT(A/256))&CHR$(A AND 255)&CHR$(LEN(C$))&C$)"
                ),
                false => format!("CALL LINK(\"VWRITE\",{offset},{cells})"),
            };
            text += &format!("IF ROW<={at} AND ROW>{at}-{ROWS} THEN {write}\n");
        }
        text + "SUBEND\n"
    }
}

pub fn convert(name: &str, bytes: &[u8]) -> Result<String> {
    let (mut project, mut count) = (Project::default(), None);
    let text = xbcompiler::forms::unicode(bytes).unwrap_or_else(|| String::from_utf8_lossy(bytes).into());
    let text = text.replace("\r\n", "\n");
    let mut rows = (1..).zip(text.split(['\n', '\r']).map(str::trim)).peekable();
    while let Some((number, row)) = rows.next() {
        count = row.strip_prefix("MC:").and_then(|count| count.parse().ok()).or(count);
        let outcome = project.read(row);
        ensure!(outcome.is_ok() || rows.peek().is_some(), "it is cut short");
        outcome.with_context(|| format!("row {number}"))?;
    }
    ensure!(!project.patterns.is_empty(), "it is no file of Magellan's, or is cut short");
    ensure!(project.open.is_none() && count == Some(project.maps.len()), "it is cut short");
    ensure!(project.maps.len() <= MOST_MAPS, "it has {} maps, and a file can have {MOST_MAPS}", project.maps.len());
    let is_bitmap = project.is_bitmap.unwrap_or(!project.row_colours.is_empty());
    let mut text = format!("CONST {name}_COUNT={}\n", project.maps.len());
    text +=
        &if is_bitmap { project.bitmap_characters(name)? } else { writer(name, SECOND_SCREEN, &project.characters()) };
    text.extend((1..).zip(&project.maps).map(|(number, map)| map.drawing(&format!("{name}_{number}"), is_bitmap)));
    Ok(text)
}
