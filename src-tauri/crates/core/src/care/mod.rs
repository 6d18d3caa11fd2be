//! Backups, restoring, retention and erasing.
