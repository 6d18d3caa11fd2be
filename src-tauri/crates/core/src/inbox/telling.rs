//! Works out who has yet to be told of what, by email or chat, and tells each once and reminds them once.

use super::reminders::is_near_its_end;
use super::{About, Inbox, InboxItem};
use crate::authority::people::Roster;
use crate::features::contract::{Feature, Job, Pass};
use crate::features::errands::Errand;
use crate::features::remote_approval::{RemoteApproval, SentState};
use crate::features::telling::{Channel, TOLD, TellingSettings, line};
use crate::home::Home;
use crate::record::chores;
use crate::runs::Runs;
use crate::runs::owners::due_time;
use crate::{Code, Result};
use countersign_model::run::WaitReason;
use jiff::Timestamp;
use std::collections::{BTreeMap, HashSet};
use std::time::{Duration, Instant};

/// Deadlines come near without anything being written.
const LOOK_ANYWAY: Duration = Duration::from_secs(20);
const TROUBLE: &str = "A message about what waits could not be sent";

struct News {
    channel: Channel,
    /// Steady for as long as the same thing waits.
    thing: String,
    title: String,
    what: String,
    since: Option<Timestamp>,
    deadline: Option<Timestamp>,
}

/// What has yet to be said on a channel: the name that notes it, how far that then is, and the line.
type Untold = Vec<(String, i64, String)>;

pub(crate) struct Teller {
    inbox: Inbox,
    looked_at: Option<Instant>,
    /// It was found at the last look. The job that sends it may be resting after a failure.
    untold: BTreeMap<Channel, Untold>,
}

/// Fixed words, since an item's own message can quote data.
fn news_of(item: &InboxItem) -> Option<&'static str> {
    Some(match &item.about {
        About::Request(_) if item.notice.is_some() => "it waits for your approval.",
        About::Received { .. } => "it waits for your approval.",
        About::Step { .. } => "a step waits for you.",
        About::Waiting(run) => match run.reason? {
            reason if reason.is_a_persons_step() => "a step waits for you.",
            WaitReason::OutcomeUnknown => "nobody knows whether a step happened, and you are asked to check.",
            reason if reason.is_settled() => "its run has a question for you.",
            _ => "its run waits for a signature.",
        },
        About::WithOthers(_) if item.counts => "one of its steps is late.",
        About::Failures(_) => "its run has failed.",
        About::Interrupted(_) => "its run was interrupted.",
        About::Schedule { .. } | About::Goal { .. } if item.counts => "it needs you to go on.",
        About::Locked => "it waits for your passphrase.",
        _ => return None,
    })
}

impl Teller {
    pub(crate) fn of(home: &Home) -> Self {
        Self { inbox: Inbox::of(home), looked_at: None, untold: BTreeMap::new() }
    }

    fn own_news(&self, roster: &Roster, chosen: &TellingSettings) -> Result<Vec<News>> {
        let email = chosen.email.clone().filter(|_| chosen.mail_account.is_some()).map(Channel::Email);
        let mut news = Vec::new();
        for item in self.inbox.list()? {
            let Some(what) = news_of(&item) else { continue };
            let is_from_afar = matches!(item.about, About::Received { .. } | About::Step { .. });
            let sender =
                item.asked_by.as_ref().filter(|_| is_from_afar).and_then(|it| roster.team.find(it).ok());
            let email = email.clone().filter(|_| !sender.is_some_and(|it| it.tells_others));
            news.extend(email.into_iter().chain(chosen.chat.as_ref().map(|_| Channel::Chat)).map(
                |channel| News {
                    channel,
                    thing: format!("{} {:?} {what}", item.id, item.since),
                    title: item.title.clone(),
                    what: what.into(),
                    since: item.since,
                    deadline: item.deadline,
                },
            ));
        }
        Ok(news)
    }

    /// Those who are asked hear of it from this computer, since their own may be off.
    fn news_for_others(&self, roster: &Roster) -> Result<Vec<News>> {
        let (mut news, me) = (Vec::new(), &roster.person.name);
        let mut add = |to: &[String], thing: &str, title: &str, what: String, since, deadline| {
            let others = roster
                .team
                .present()
                .filter(|it| to.contains(&it.id) && !it.has_key_on(&roster.installation));
            news.extend(others.filter_map(|it| it.email.clone()).map(|address| {
                let (thing, title, what) = (thing.into(), title.into(), what.clone());
                News { channel: Channel::Email(address), thing, title, what, since: Some(since), deadline }
            }));
        };
        for it in
            RemoteApproval::of(&self.inbox).sent_requests()?.iter().filter(|it| it.state == SentState::Open)
        {
            let what = format!("{me} asks for your approval.");
            add(&it.unanswered, &it.request, &it.title, what, it.sent_at, Some(it.lapses_at));
        }
        for Errand { id, ask, at } in self.inbox.store.read(|conn| Errand::open(conn, roster))? {
            let run = Runs::of(&self.inbox).get_in_brief(&ask.run)?;
            let due =
                run.waiting.iter().find(|it| it.step == ask.step).and_then(|it| due_time(it.due.as_deref()?));
            add(&ask.to, &id, &run.title, format!("a step in {me}'s run waits for you."), at, due);
        }
        Ok(news)
    }

    fn look(&mut self) -> Result<()> {
        let chosen = self.inbox.telling().settings()?;
        self.untold.clear();
        if chosen.mail_account.is_none() && chosen.chat.is_none() {
            return Ok(());
        }
        let (roster, store, now) =
            (self.inbox.store.read(Roster::load)?, &self.inbox.store, self.inbox.now());
        let mut all = self.own_news(&roster, &chosen)?;
        if chosen.mail_account.is_some() {
            all.extend(self.news_for_others(&roster)?);
        }
        let mut current = HashSet::new();
        for News { channel, thing, title, what, since, deadline } in all {
            let is_near =
                since.zip(deadline).is_some_and(|(since, deadline)| is_near_its_end(since, deadline, now));
            let (chore, stage) = (channel.chore(&thing), 1 + i64::from(is_near));
            let told = store.read(|conn| chores::reached(conn, &chore))?;
            if current.insert(chore.clone()) && told < stage {
                let lead = if told > 0 { "A reminder, since its time is nearly up. " } else { "" };
                self.untold.entry(channel).or_default().push((
                    chore,
                    stage,
                    format!("{lead}{}", line(&title, &what)),
                ));
            }
        }
        // A run between two waits is in no list, and would be told of anew if it were forgotten at once.
        if current.is_empty() && store.read(crate::record::run_rows::open_ids)?.is_empty() {
            let past = store.read(|conn| chores::names_under(conn, TOLD))?;
            past.iter().try_for_each(|name| store.write(|tx| chores::forget(tx, name)))?;
        }
        Ok(())
    }
}

/// It is noted first, so that two processes do not both send it, and is taken back only if it surely did not go.
fn tell(inbox: &Inbox, channel: &Channel, untold: Untold) -> Result<()> {
    let claimed = inbox.store.write(|tx| {
        let mut claimed = Vec::new();
        for (chore, stage, line) in untold {
            let before = chores::reached(tx, &chore)?;
            if before < stage {
                chores::reach(tx, &chore, stage)?;
                claimed.push((chore, before, line));
            }
        }
        Ok(claimed)
    })?;
    let lines: Vec<String> = claimed.iter().map(|(_, _, line)| line.clone()).collect();
    let sent = if lines.is_empty() { Ok(()) } else { inbox.telling().send(channel, &lines) };
    if sent.as_ref().is_err_and(|error| !error.is(Code::ToolFailed)) {
        inbox.store.write(|tx| {
            claimed.iter().try_for_each(|(chore, before, _)| chores::reach(tx, chore, *before))
        })?;
    }
    sent
}

impl Feature for Teller {
    fn trouble(&self) -> &'static str {
        TROUBLE
    }

    fn due(&mut self, pass: &mut Pass) -> Result<()> {
        let has_changed = pass.changed.is_none_or(|topics| !topics.is_empty());
        if has_changed
            || !self.untold.is_empty()
            || self.looked_at.is_none_or(|at| at.elapsed() >= LOOK_ANYWAY)
        {
            self.looked_at = Some(Instant::now());
            self.look()?;
        }
        for (channel, untold) in self.untold.clone() {
            let inbox = self.inbox.clone();
            pass.start(Job::new(&channel.chore("job"), TROUBLE, move |_| tell(&inbox, &channel, untold)));
        }
        Ok(())
    }
}
