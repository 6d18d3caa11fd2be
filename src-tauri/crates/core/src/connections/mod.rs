//! Named, configured ways out, and their secrets.

/// A named, configured way out.
#[derive(Debug, Clone)]
pub struct Connection {}
