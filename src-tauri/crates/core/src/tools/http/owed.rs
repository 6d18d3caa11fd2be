//! What the pages so far have said is still to come, so that a list which breaks off is noticed.

use countersign_model::words;

/// What one page holds, and how much it says comes after it.
#[derive(Default)]
pub(super) struct Count {
    pub(super) items: u64,
    pub(super) items_after: Option<u64>,
    /// The total has a name that cannot mean a price.
    pub(super) is_certain: bool,
    pub(super) pages_after: Option<u64>,
}

#[derive(Default)]
pub(super) struct Owed {
    items: Option<u64>,
    pages: Option<u64>,
    is_certain: bool,
}

impl Owed {
    pub(super) fn take(&mut self, page: &Count) {
        // An empty page pays off nothing, whatever it says, and shows that a total was no price.
        if page.items == 0 {
            self.is_certain = true;
            self.items = self.items.max(page.items_after);
            return;
        }
        self.is_certain |= page.is_certain;
        self.items = page.items_after.or(self.items.map(|items| items.saturating_sub(page.items)));
        self.pages = page.pages_after.or(self.pages.map(|pages| pages.saturating_sub(1)));
    }

    /// "3 items", if anything is.
    pub(super) fn missing(&self) -> Option<String> {
        match (self.items.filter(|_| self.is_certain), self.pages) {
            (Some(0), _) | (None, None | Some(0)) => None,
            (Some(items), _) => Some(words::count(items, "item")),
            (None, Some(pages)) => Some(words::count(pages, "page")),
        }
    }
}
