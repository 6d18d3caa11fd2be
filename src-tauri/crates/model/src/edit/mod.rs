//! What the editor needs from the rules: a drawing of a plan's graph, edits of its structure, and a merge of two
//! edits of one plan.

mod layout;
mod links;
mod merge;
mod phases;
mod restructure;
mod spelling;
mod tree;

pub use layout::{Graph, GraphEdge, GraphNode, Layout, Placed, Point, Route, layout};
pub use links::{LinkEnd, link_refusals, usable_results};
pub use merge::{Choice, Collision, Merged, merge};
pub use restructure::{Restructuring, restructure};
pub use spelling::{keep_order_of_needs, keep_places};
pub use tree::StepPlace;
