//! Which steps' results flow into a step.

use crate::plan::Outline;
use crate::template::References;
use std::collections::BTreeSet;

impl Outline<'_> {
    /// The steps whose outputs fill in its arguments or its item. A group's output holds those of its steps.
    pub fn sources(&self, index: usize) -> BTreeSet<usize> {
        let References { mut steps, item, .. } =
            References::in_arguments(&self.nodes[index].step.templates());
        let list =
            self.fan_of(index).and_then(|fan| self.nodes[fan].step.for_each.as_deref()).filter(|_| item);
        steps.extend(list.into_iter().flat_map(|list| References::in_check(list).steps));
        let tables = self.nodes[index].step.tables_to_decide();
        steps.extend(tables.flat_map(|rows| References::in_check(rows).steps));
        let named = steps.iter().filter_map(|id| self.index(id));
        named.flat_map(|source| self.inside(source).chain([source])).collect()
    }

    /// The same, and their sources in turn.
    pub fn all_sources(&self, index: usize) -> BTreeSet<usize> {
        let (mut found, mut waiting) = (BTreeSet::new(), vec![index]);
        while let Some(next) = waiting.pop() {
            waiting.extend(self.sources(next).into_iter().filter(|source| found.insert(*source)));
        }
        found
    }
}
