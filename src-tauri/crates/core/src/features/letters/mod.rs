//! The signed files that travel between computers, and what they hold.

mod files;

pub(crate) use files::{
    EXTENSION, Envelope, SHARED_FOLDER, altered, post, read_signed, shared_folder, unknown_key, write_whole,
};

use crate::Result;
use crate::authority::people::Signer;
use crate::authority::team_log::TeamLog;
use crate::runs::{EarlierRun, Rehearsal, RunRequest};
use countersign_model::changes::Place;
use countersign_model::id::RequestId;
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
}

/// Whether an id that another computer chose is fit for a stream's or a file's name.
pub(crate) fn is_plain_id(id: &str) -> bool {
    (1..=40).contains(&id.len()) && id.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
}
