//! Keeps the person's key unlocked for a few minutes. It never leaves this process.

use countersign_core::api::Signer;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, SystemTime};

const UNLOCKED_FOR: Duration = Duration::from_secs(5 * 60);

#[derive(Clone, Default)]
pub(crate) struct Key(Arc<Mutex<Option<Unlocked>>>);

struct Unlocked {
    signer: Arc<Signer>,
    /// By the wall clock, which unlike `Instant` goes on while the computer sleeps.
    since: SystemTime,
}

impl Key {
    pub(crate) fn keep(&self, signer: Signer) {
        *self.slot() = Some(Unlocked { signer: Arc::new(signer), since: SystemTime::now() });
        let key = self.clone();
        tauri::async_runtime::spawn(async move {
            tokio::time::sleep(UNLOCKED_FOR + Duration::from_secs(1)).await;
            key.forget_if_old();
        });
    }

    pub(crate) fn lock(&self) {
        *self.slot() = None;
    }

    pub(crate) fn signer(&self) -> Option<Arc<Signer>> {
        self.forget_if_old();
        self.slot().as_ref().map(|unlocked| unlocked.signer.clone())
    }

    fn forget_if_old(&self) {
        self.slot().take_if(|unlocked| !unlocked.since.elapsed().is_ok_and(|age| age < UNLOCKED_FOR));
    }

    fn slot(&self) -> MutexGuard<'_, Option<Unlocked>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
