//! What the editor computes: positions in the graph, and merges of drafts.
