#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Side {
    Credit,
    Debit,
}
pub fn without_side(cell: &str) -> (&str, Option<Side>) {
    let marks = [("CR", Side::Credit), ("Cr", Side::Credit), ("DR", Side::Debit), ("Dr", Side::Debit)];
    let split = |(mark, side): (&str, Side)| Some((cell.strip_suffix(mark)?.trim_end(), Some(side)));
    marks.into_iter().find_map(split).unwrap_or((cell, None))
}
