use super::read;
use crate::format::{arbitrary, to_markdown};
use proptest::prelude::*;

proptest! {
    #![proptest_config(arbitrary::config(300))]

    #[test]
    fn any_plan_reads_back_from_its_export(plan in arbitrary::plan()) {
        let markdown = to_markdown(&plan);
        prop_assert_eq!(read(&markdown).plan, plan, "{}", markdown);
    }

    #[test]
    fn any_text_that_imports_reads_back_from_its_export(pieces in prop::collection::vec(arbitrary::text(), 1..14)) {
        let imported = read(&pieces.join("\n"));
        prop_assume!(imported.problems.iter().all(|problem| problem.step.is_none()));
        let markdown = to_markdown(&imported.plan);
        prop_assert_eq!(read(&markdown).plan, imported.plan, "{}", markdown);
    }
}
