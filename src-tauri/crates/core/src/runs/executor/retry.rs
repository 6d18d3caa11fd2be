//! What follows a failed call. An effect is tried again only if that cannot do it twice.

use crate::record;
use crate::tools::{ToolError, Verdict};
use countersign_model::plan::FailurePolicy;
use countersign_model::run::AfterFailure;
use std::time::Duration;

const FIRST_WAIT: Duration = Duration::from_secs(1);
const LONGEST_BACKOFF: Duration = Duration::from_secs(3600);
/// A service that asks for more than this is not waited for.
const LONGEST_WAIT: Duration = Duration::from_secs(24 * 3600);

pub(super) struct Failed<'a> {
    pub error: &'a ToolError,
    pub policy: FailurePolicy,
    pub earlier_failures: u32,
    /// An earlier attempt may have had its effect, which a later refusal does not rule out.
    pub was_in_doubt: bool,
    pub is_read: bool,
    /// The service honours our idempotency key.
    pub is_idempotent: bool,
    /// A person or the budget broke the call off.
    pub was_stopped: bool,
}

impl Failed<'_> {
    pub(super) fn next(&self, now: jiff::Timestamp) -> AfterFailure {
        let is_harmless = self.is_read || self.policy.repeatable;
        let (may_repeat, otherwise) = match self.error.verdict {
            Verdict::Conflict => return AfterFailure::Conflict,
            Verdict::NotDone if self.was_in_doubt => (true, AfterFailure::Unknown),
            Verdict::NotDone => (true, AfterFailure::GiveUp),
            Verdict::Failed => (is_harmless, AfterFailure::GiveUp),
            Verdict::Unknown if self.is_read => (true, AfterFailure::GiveUp),
            Verdict::Unknown => (is_harmless || self.is_idempotent, AfterFailure::Unknown),
        };
        if may_repeat && (self.was_stopped || self.error.signed_out_of().is_some()) {
            return AfterFailure::Again;
        }
        let wait = self.backoff().max(self.error.retry_after.unwrap_or_default());
        if !may_repeat || self.earlier_failures >= self.policy.retries || wait > LONGEST_WAIT {
            return otherwise;
        }
        now.checked_add(wait + Duration::from_millis(1)).map_or(otherwise, AfterFailure::RetryAt)
    }

    /// Doubles each time, plus up to a quarter at random, so that runs which failed together do not retry together.
    fn backoff(&self) -> Duration {
        let first = self.policy.backoff.map_or(FIRST_WAIT, |backoff| backoff.duration());
        let doubled =
            first.saturating_mul(1 << self.earlier_failures.min(20)).min(LONGEST_BACKOFF.max(first));
        let [chance] = record::random().unwrap_or_default();
        doubled + doubled / 1024 * u32::from(chance)
    }
}
