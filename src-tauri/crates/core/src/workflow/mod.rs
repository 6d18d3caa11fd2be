//! Packets, their report, and replay.
