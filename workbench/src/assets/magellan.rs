//! The characters and maps of Magellan, the map editor, for XB256's Screen2.

use std::fmt::Write;

use anyhow::{Context, Result, bail, ensure};
use xbcompiler::video_data::{Area, SCREEN2_COLOURS, SCREEN2_PATTERNS};

use super::{SECOND_SCREEN, bin, writer};

/// BASIC adds this to a character's code, on the screen and in the tables.
const BIAS: u8 = 96;
const COLUMNS: usize = 32;
const ROWS: usize = 24;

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
    maps: Vec<Map>,
    open: Option<Map>,
}

impl Project {
    fn read(&mut self, row: &str) -> Result<()> {
        let (key, value) = row.split_once(':').unwrap_or((row, ""));
        let numbers =
            || value.split('|').map(str::parse).collect::<Result<Vec<u8>, _>>().context("expected numbers up to 255");
        match (key, &mut self.open) {
            ("CM", _) if value == "0" => {}
            ("CM" | "CO", _) => bail!("only Graphics 1's colours, a pair for eight characters, can be shown"),
            ("CR", _) => self.first_code = numbers()?[0],
            ("CC", _) => match numbers()?[..] {
                [ink @ ..16, paper @ ..16] => self.colours.push(ink << 4 | paper),
                _ => bail!("expected two colours"),
            },
            ("CH", _) => {
                let pattern = u64::from_str_radix(value, 16).ok().filter(|_| value.len() == 16);
                self.patterns.push(pattern.context("expected 16 hexadecimal digits")?.to_be_bytes());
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

    /// Patterns that are blank and not used are left out, which keeps Screen2's own font.
    fn characters(&self) -> Vec<Area> {
        let is_used = |code: &u8| self.maps.iter().flat_map(|map| &map.rows).any(|row| row.contains(code));
        let wanted =
            (self.first_code..=255).zip(&self.patterns).filter(|(code, pattern)| **pattern != [0; 8] || is_used(code));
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
}

pub fn convert(name: &str, bytes: &[u8]) -> Result<String> {
    let (mut project, mut count) = (Project::default(), None);
    for (number, row) in (1..).zip(String::from_utf8_lossy(bytes).lines().map(str::trim)) {
        count = row.strip_prefix("MC:").and_then(|count| count.parse().ok()).or(count);
        project.read(row).with_context(|| format!("row {number}"))?;
    }
    ensure!(!project.patterns.is_empty(), "it is no file of Magellan's, or is cut short");
    ensure!(project.open.is_none() && count == Some(project.maps.len()), "it is cut short");
    let mut text =
        format!("CONST {name}_COUNT={}\n", project.maps.len()) + &writer(name, SECOND_SCREEN, &project.characters());
    for (number, map) in (1..).zip(&project.maps) {
        let (name, width, height) = (format!("{name}_{number}"), usize::from(map.size[0]), map.rows.len());
        writeln!(text, "CONST {name}_WIDTH={width},{name}_HEIGHT={height}")?;
        let backdrop = format!("CALL SCREEN({})\n", map.backdrop + 1);
        let biased = |row: &Vec<u8>| row.iter().map(|code| code.wrapping_add(BIAS)).collect::<Vec<_>>();
        if width <= COLUMNS && height <= ROWS {
            let mut image = vec![b' ' + BIAS; COLUMNS * ROWS];
            image
                .chunks_mut(COLUMNS)
                .zip(&map.rows)
                .for_each(|(cells, row)| cells[..width].copy_from_slice(&biased(row)));
            text += &writer(&name, &backdrop, &[Area { address: 0, bytes: image }]);
            continue;
        }
        write!(text, "SUB {name}(ROW,COLUMN)\n{backdrop}")?;
        for (at, row) in (1..).zip(&map.rows) {
            let write =
                format!("CALL LINK(\"VWRITE\",{COLUMNS}*({at}-ROW),SEG$({},COLUMN,{COLUMNS}))", bin(&biased(row)));
            writeln!(text, "IF ROW<={at} AND ROW>{at}-{ROWS} THEN {write}")?;
        }
        text += "SUBEND\n";
    }
    Ok(text)
}
