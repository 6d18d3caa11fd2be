//! Finding, charting and exporting runs.
