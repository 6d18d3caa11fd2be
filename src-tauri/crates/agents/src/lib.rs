//! The ways into Countersign for outside agents.
