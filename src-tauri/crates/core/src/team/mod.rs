//! The roster and the policy.
