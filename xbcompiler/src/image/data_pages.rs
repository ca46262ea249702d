//! DATA that has no room in memory lies in the store, and READ fetches it a page at a time.

/// The bytes in a record of the store. The runtime's store.a99 has the same figure.
pub const RECORD: usize = 250;
/// The runtime's data_pages.a99 has the same figures.
const PAGE: usize = 2 * RECORD;
/// An item's offset is this times its page, plus its place there.
const STRIDE: usize = 512;
/// A page ends with the offset past its last item.
const ROOM: usize = PAGE - 2;

pub struct Pages {
    /// Of each item, and of the end.
    pub offsets: Vec<usize>,
    pub bytes: Vec<u8>,
}

/// No item is split. `None` if the offsets would not fit a word.
pub fn cut(data: &[u8], offsets: &[usize]) -> Option<Pages> {
    let (mut pages, mut paged) = (vec![Vec::new()], Vec::new());
    for (&start, end) in offsets.iter().zip(offsets[1..].iter().copied().chain([data.len()])) {
        if pages[pages.len() - 1].len() + end - start > ROOM {
            pages.push(Vec::new());
        }
        let last = pages.len() - 1;
        paged.push(last * STRIDE + pages[last].len());
        pages[last].extend(&data[start..end]);
    }
    for (number, page) in pages.iter_mut().enumerate() {
        let end = u16::try_from(number * STRIDE + page.len()).ok()?;
        page.resize(ROOM, 0);
        page.extend(end.to_be_bytes());
    }
    Some(Pages { offsets: paged, bytes: pages.concat() })
}
