//! The signed files that travel between computers, and what they hold.

mod encryption;
mod files;
mod over;

pub(crate) use encryption::{Address, post_to};
pub(crate) use files::{
    Contents, EXTENSION, Envelope, SHARED_FOLDER, TO_SEND, altered, post, shared_folder, unknown_key,
    write_whole,
};
pub(crate) use over::Over;

use crate::authority::courier::Courier;
use crate::authority::people::{Roster, Signer};
use crate::authority::team_log::TeamLog;
use crate::home::Home;
use crate::runs::{EarlierRun, Rehearsal, RunRequest, StepForm};
use crate::{Code, Error, Result};
use countersign_model::changes::Place;
use countersign_model::id::{ErrandId, RequestId, RunId};
use countersign_model::plan::{Args, Span};
use countersign_model::policy::Identity;
use countersign_model::signed::{Approval, Signed, Subject};
use countersign_model::tool::Action;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use specta::Type;
use std::collections::BTreeMap;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Letter {
    Card(Identity),
    Team(TeamLog),
    Request(Box<RequestLetter>),
    Decision(Box<DecisionLetter>),
    Erasure(ErasureLetter),
    Step(Box<StepLetter>),
    Reply(Box<ReplyLetter>),
    Over(TeamLog, Over),
}

/// A step that waits for its owner at another computer.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct StepLetter {
    pub team: TeamLog,
    /// The ids of the people who may do it.
    pub to: Vec<String>,
    pub heading: StepHeading,
    /// Markdown.
    pub instructions: String,
    pub form: Option<StepForm>,
    /// Why an earlier answer was not taken.
    pub refused: Option<String>,
}

/// All of it that holds none of the run's data.
#[derive(Debug, Clone, Serialize, Deserialize, Type)]
#[serde(deny_unknown_fields)]
pub struct StepHeading {
    pub errand: ErrandId,
    pub run: RunId,
    pub step: String,
    pub plan_title: String,
    pub number: String,
    pub title: String,
    pub due: Option<String>,
    pub handed_over_by: Option<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct ReplyLetter {
    pub team: TeamLog,
    pub errand: ErrandId,
    /// The answer or the hand-over, which the run keeps.
    pub word: Signed,
    /// A form's fields and the hashes of its files, as the JSON whose digest is signed.
    pub typed: Option<String>,
    /// In Base64, by their hashes.
    pub files: BTreeMap<String, String>,
}

/// The data in these requests was erased at the computer that sent them.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct ErasureLetter {
    pub team: TeamLog,
    pub requests: Vec<RequestId>,
}

/// What the tools said of each call, by the digest of the tool and its arguments.
pub(crate) type Judgements = BTreeMap<String, Result<Action, String>>;

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct RequestLetter {
    pub id: RequestId,
    pub team: TeamLog,
    /// The ids of the people that it is for.
    pub to: Vec<String>,
    pub lapses: Timestamp,
    /// What is to be signed. Each signer puts in an id, an expiry and a note of their own.
    pub approval: Approval,
    pub lasts: Span,
    /// Who had signed the same when it was sent.
    pub signed_by: Vec<String>,
    /// By the id of each of those who had signed only through a deputy, that deputy's.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub stand_ins: BTreeMap<String, String>,
    /// The version's stored form, whose hash the approval names.
    pub content: String,
    pub inputs: Args,
    /// The approver's computer has neither the connections nor the plug-ins.
    pub judgements: Judgements,
    pub rehearsal: Option<Rehearsal>,
    /// The outcome's stored form, whose hash the approval names.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub outcome: Option<String>,
    pub earlier: Option<EarlierRun>,
    pub run: Option<RunRequest>,
    pub checkpoint: Signed,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct DecisionLetter {
    pub team: TeamLog,
    pub request: RequestId,
    /// Of the request's statement, so of all that was shown.
    pub request_hash: String,
    pub answer: RemoteAnswer,
    pub approval: Option<Signed>,
    pub note: String,
    pub comments: Vec<RemoteComment>,
    /// The one that came with the request.
    pub checkpoint: Signed,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum RemoteAnswer {
    Approve,
    RequestChanges,
    Reject,
    /// Comments alone, which leave the request open.
    Comment,
    /// Takes back this person's approval.
    Withdraw,
}

#[derive(Debug, Clone, Serialize, Deserialize, Type)]
#[serde(deny_unknown_fields)]
pub struct RemoteComment {
    pub place: Place,
    pub text: String,
}

impl Letter {
    /// A decision is signed for the installation that asked, and all else for the signer's own.
    pub(crate) fn signed_by(&self, signer: &Signer, installation: Option<&str>) -> Result<Signed> {
        let subject = Subject::Letter(serde_json::to_value(self)?);
        signer.sign_for(installation.unwrap_or(&signer.identity().installation), subject)
    }

    /// For what a computer passes on by itself, which decides nothing.
    pub(crate) fn signed_by_courier(&self, home: &Home, roster: &Roster) -> Result<Signed> {
        let courier = Courier::known(&home.data_folder, roster).ok_or_else(|| {
            let message = "This computer has not told the team yet that it passes steps on.";
            Error::refused(Code::Locked, message, "Give your passphrase once, by signing anything.")
        })?;
        courier.sign(roster, home.now(), Subject::Letter(serde_json::to_value(self)?))
    }

    pub(crate) fn team(&self) -> Option<&TeamLog> {
        match self {
            Self::Card(_) => None,
            Self::Team(log) | Self::Over(log, _) => Some(log),
            Self::Request(it) => Some(&it.team),
            Self::Decision(it) => Some(&it.team),
            Self::Erasure(it) => Some(&it.team),
            Self::Step(it) => Some(&it.team),
            Self::Reply(it) => Some(&it.team),
        }
    }
}

/// Whether an id that another computer chose is fit for a stream's or a file's name.
pub(crate) fn is_plain_id(id: &str) -> bool {
    (1..=40).contains(&id.len()) && id.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
}
