//! Plans that run at set times.
