//! `notify`: being told by email or chat what waits.

use crate::output::{Reply, table};
use crate::passphrase::unlock;
use countersign_core::Result;
use countersign_core::api::Desk;

#[derive(clap::Args)]
pub struct Notify {
    /// Your own address, which the team sees; "" for none
    #[arg(long, value_name = "ADDRESS")]
    email: Option<String>,
    /// The mail account that this computer tells you, and those whom it asks, with; "" for none
    #[arg(long, value_name = "CONNECTION")]
    account: Option<String>,
    /// The connection to your Slack or Teams; "" for none
    #[arg(long, value_name = "CONNECTION")]
    chat: Option<String>,
    /// Send yourself a message now (signed)
    #[arg(long)]
    test: bool,
}

pub fn notify(desk: &Desk, Notify { email, account, chat, test }: Notify) -> Result<Reply> {
    let telling = desk.inbox().telling();
    let (mut chosen, is_changed) =
        (telling.settings()?, email.is_some() || account.is_some() || chat.is_some());
    for (now, typed) in
        [(&mut chosen.email, email), (&mut chosen.mail_account, account), (&mut chosen.chat, chat)]
    {
        *now = typed.map_or(now.take(), |it| Some(it).filter(|it| !it.is_empty()));
    }
    let signer = (is_changed || test).then(|| unlock(desk)).transpose()?;
    signer
        .iter()
        .filter(|_| is_changed)
        .try_for_each(|signer| telling.set_settings(signer, chosen.clone()))?;
    let tried = signer.filter(|_| test).map(|signer| telling.try_out(&signer)).transpose()?;
    let facts =
        [("Your address", &chosen.email), ("Mail account", &chosen.mail_account), ("Chat", &chosen.chat)];
    let mut lines = table(facts.map(|(label, it)| [label.into(), it.clone().unwrap_or("none".into())]));
    lines.extend(tried);
    Reply::new(telling.settings()?, lines.join("\n"))
}
