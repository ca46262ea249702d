//! The files that a source includes, and which file and row a place in the whole text belongs to.

use std::path::{Path, PathBuf};

use crate::diagnostic::{Included, Span};

/// A row `INCLUDE "file"`, or `INCLUDE KIND "file" AS NAME` for an asset.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Include {
    pub file: String,
    /// The kind and the name, in upper case.
    pub asset: Option<(String, String)>,
}

/// Finds what a source includes.
pub trait Includer {
    /// The file's path, and its text: for an asset, constants and SUBs. `earlier` are those that have been included,
    /// and `from` is the one that has the row, unless the first file has.
    fn include(
        &self,
        wanted: &Include,
        from: Option<&Path>,
        earlier: &[Included],
    ) -> Result<(PathBuf, Vec<u8>), String>;
}

/// A place as the user knows it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Place<'a> {
    pub path: &'a Path,
    /// From 1.
    pub row: usize,
}

impl std::fmt::Display for Place<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{}:{}", self.path.display(), self.row)
    }
}

/// A whole text, with its rows found once.
pub struct Places<'a> {
    path: &'a Path,
    included: &'a [Included],
    pub row_starts: Vec<usize>,
}

impl<'a> Places<'a> {
    /// `path` is the first file's.
    pub fn new(path: &'a Path, text: &str, included: &'a [Included]) -> Places<'a> {
        let row_starts = [0].into_iter().chain(text.match_indices('\n').map(|(end, _)| end + 1)).collect();
        Places { path, included, row_starts }
    }

    pub fn file_at(&self, offset: usize) -> Option<&'a Included> {
        self.included.iter().find(|file| file.span.range().contains(&offset))
    }

    /// What an asset has become is nothing that the user wrote, so its INCLUDE stands for it.
    pub fn written(&self, span: Span) -> Span {
        self.file_at(span.start).filter(|file| file.is_asset).map_or(span, |asset| asset.row)
    }

    /// In the whole text, from 0.
    pub fn row_of(&self, offset: usize) -> usize {
        self.row_starts.partition_point(|&start| start <= offset) - 1
    }

    pub fn of(&self, span: Span) -> Place<'a> {
        let start = self.written(span).start;
        let (path, first) = self.file_at(start).map_or((self.path, 0), |file| (&file.path, file.span.start));
        Place { path, row: self.row_of(start) - self.row_of(first) + 1 }
    }
}
