//! What members say about themselves: their computer's own key, and their deputy.

use super::People;
use super::changes::record;
use crate::authority::courier::Courier;
use crate::authority::people::{Roster, Signer};
use crate::features::letters::Letter;
use crate::record::Tx;
use crate::{Code, Error, Result};
use countersign_model::policy::{Deputy, Identity, OwnChange, Role, TeamChange};
use countersign_model::signed::Signed;
use jiff::tz::TimeZone;
use jiff::{Timestamp, civil};
use serde::Deserialize;
use specta::Type;

const LONGEST_DEPUTY_DAYS: i64 = 366;

/// As typed. Days are written like 2026-11-30, and both count in full.
#[derive(Debug, Clone, Deserialize, Type)]
pub struct Deputizing {
    pub person: String,
    /// Today, if it is left out.
    pub first_day: Option<String>,
    pub last_day: String,
    /// Such as "£10,000".
    pub up_to: String,
}

fn unfit(message: impl Into<String>, hint: &str) -> Error {
    Error::bad_input(Code::Deputy, message, hint)
}

fn start_of(day: &str, days_later: i64) -> Result<Timestamp> {
    let date =
        day.trim().parse::<civil::Date>().and_then(|it| it.checked_add(jiff::Span::new().days(days_later)));
    let start = date.and_then(|it| it.at(0, 0, 0, 0).to_zoned_datetime(TimeZone::system()));
    start
        .map(|it| it.timestamp())
        .map_err(|_| unfit(format!("“{day}” is not a date."), "Write it like 2026-11-30."))
}

impl People {
    /// With the computer's own key, so that the very first file to it opens without a passphrase.
    pub(super) fn card(&self, signer: &Signer) -> Result<Signed> {
        let courier = Some(Courier::make(&self.data_folder)?.public_key);
        Letter::Card(Identity { courier, ..signer.identity() }).signed_by(signer, None)
    }

    /// Makes the computer's own key known, unless it is or there is nobody to know it.
    pub(super) fn add_courier(&self, tx: &Tx, signer: &Signer) -> Result<bool> {
        let roster = Roster::load(tx)?;
        let is_due = self.lacks_courier(&roster, signer);
        if is_due {
            let public_key = Courier::make(&self.data_folder)?.public_key;
            record(tx, signer, roster.team, TeamChange::Own(OwnChange::Courier { public_key }))?;
        }
        Ok(is_due)
    }

    fn lacks_courier(&self, roster: &Roster, signer: &Signer) -> bool {
        roster.team.reaches_beyond(&roster.installation)
            && roster.me().is_some()
            && signer.person().fingerprint == roster.person.fingerprint
            && Courier::known(&self.data_folder, roster).is_none()
    }

    /// The same, and tells the team. It is done whenever a key is unlocked, since nothing else can do it.
    pub(crate) fn introduce_this_computer(&self, signer: &Signer) -> Result<()> {
        if self.lacks_courier(&self.store.read(Roster::load)?, signer)
            && self.store.write(|tx| self.add_courier(tx, signer))?
        {
            self.tell_the_team(signer);
        }
        Ok(())
    }

    pub(crate) fn change_own(&self, signer: &Signer, change: OwnChange) -> Result<()> {
        self.change_team(signer, |_| Ok(TeamChange::Own(change)))
    }

    /// Names the signer's deputy in place of any other. Without one, it ends the deputy's time early.
    pub fn set_deputy(&self, signer: &Signer, asked: Option<&Deputizing>) -> Result<()> {
        let roster = self.store.read(Roster::load)?;
        let deputy = asked.map(|asked| self.deputy(&roster, asked)).transpose()?;
        self.change_own(signer, OwnChange::Deputy(deputy))
    }

    fn deputy(&self, roster: &Roster, asked: &Deputizing) -> Result<Deputy> {
        let (me, other) = (roster.me().ok_or_else(|| roster.key_ended())?, roster.team.find(&asked.person)?);
        if let Some(reviewer) = [me, other].into_iter().find(|it| it.role < Role::Approver) {
            let hint = "Both of you must be approvers. An administrator can change a role.";
            return Err(unfit(format!("{} is a reviewer, and cannot approve.", reviewer.name), hint));
        } else if me.id == other.id {
            return Err(unfit("You cannot be your own deputy.", "Choose someone else."));
        }
        let from = asked.first_day.as_deref().map_or(Ok(self.now()), |day| start_of(day, 0))?;
        let until = start_of(&asked.last_day, 1)?;
        if until <= from.max(self.now()) {
            return Err(unfit("The last day has passed, or comes before the first.", "Check both days."));
        } else if until.duration_since(from).as_hours() > LONGEST_DEPUTY_DAYS * 24 {
            return Err(unfit("A deputy is named for a year at most.", "Choose an earlier last day."));
        }
        let up_to = asked.up_to.parse().map_err(|hint: String| unfit("That is not an amount.", &hint))?;
        Ok(Deputy { person: other.id.clone(), from, until, up_to })
    }
}
