//! Tasks that are exchanged with other agents.
