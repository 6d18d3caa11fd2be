//! What the editor needs from the rules: a drawing of a plan's graph, and a merge of two edits of one plan.

mod layout;
mod merge;
mod spelling;

pub use layout::{Graph, GraphEdge, GraphNode, Layout, Placed, Point, Route, layout};
pub use merge::{Choice, Collision, Merged, merge};
pub use spelling::{keep_order_of_needs, keep_places};
