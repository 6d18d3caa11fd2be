//! Evidence packs and checkpoints.
