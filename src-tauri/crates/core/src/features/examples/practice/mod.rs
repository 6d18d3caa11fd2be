//! A make-believe shop for the examples: a database, a payments server and a mail server, on this computer only.

mod mail;
mod payments;
mod shop;

use super::Examples;
use crate::authority::people::{self, Signer};
use crate::authority::settings;
use crate::features::connections::Connections;
use crate::runs::Approvals;
use crate::tools::connections::{
    Connection, EmailSecurity, EmailService, HttpAuth, HttpService, Service, SqliteService,
};
use crate::{Code, Error, Result};
use countersign_model::id::PlanId;
use countersign_model::risk::Effect;
use countersign_model::value::money::AmountUnit;
use std::io;
use std::net::{Ipv4Addr, TcpListener};
use std::path::{Path, PathBuf};
use tokio::runtime::Runtime;

const SHOP: &str = "practice-shop";
const PAYMENTS: &str = "practice-payments";
const PAYOUTS: &str = "practice-payouts";
const MAIL: &str = "practice-mail";
const HOST: Ipv4Addr = Ipv4Addr::LOCALHOST;

/// The practice servers. They stop when this is dropped.
#[non_exhaustive]
pub struct Practice {
    /// Holds the export, the databases, and the messages that were "sent".
    pub folder: PathBuf,
    servers: Option<Runtime>,
}

impl Practice {
    /// The id of the example that uses them.
    pub const EXAMPLE: &str = "refund-duplicate-charges";
}

impl Drop for Practice {
    fn drop(&mut self) {
        self.servers.take().into_iter().for_each(Runtime::shutdown_background);
    }
}

impl Examples {
    /// Whether a plan's steps name a practice connection.
    pub fn uses_practice(&self, plan: &PlanId) -> Result<bool> {
        let steps = Approvals::of(self).request(plan, None, &Default::default())?.assessment.steps;
        let mut named = steps
            .iter()
            .flat_map(|step| step.calls())
            .filter_map(|call| call.with.get("connection")?.as_str());
        Ok(named.any(|name| [SHOP, PAYMENTS, PAYOUTS, MAIL].contains(&name)))
    }

    /// Makes up the data if it is missing, and starts the servers.
    ///
    /// Adding their connections is signed. Without a signer, the error's code is then `signature_needed`.
    pub fn start_practice(&self, signer: Option<&Signer>) -> Result<Practice> {
        let folder: Option<PathBuf> = self.store.read(|conn| settings::get(conn, settings::FOLDER))?;
        let folder = folder.ok_or_else(people::setup_needed)?.join("refunds");
        let saved = Connections::of(self).list()?;
        let (payments, mail) = (listen(&saved, PAYMENTS)?, listen(&saved, MAIL)?);
        let failed = |cause: io::Error| Error::file("set up the practice shop in", &folder, &cause);
        let ports =
            (payments.local_addr().map_err(failed)?.port(), mail.local_addr().map_err(failed)?.port());
        let mut missing = connections(&folder, ports).to_vec();
        missing.retain(|wanted| saved.iter().all(|it| it.name != wanted.name));
        if !missing.is_empty() && signer.is_none() {
            let message = "Adding the practice connections takes a signature.";
            return Err(Error::refused(Code::SignatureNeeded, message, "Give your passphrase."));
        }
        std::fs::create_dir_all(folder.join("sent")).map_err(failed)?;
        shop::make_up(&folder)?;
        let ledger = payments::open(&folder)?;
        for (connection, signer) in missing.into_iter().zip(signer.into_iter().cycle()) {
            Connections::of(self).save(signer, connection, None)?;
        }
        let servers = tokio::runtime::Builder::new_multi_thread()
            .worker_threads(1)
            .enable_all()
            .build()
            .map_err(failed)?;
        servers.spawn(payments::serve(payments, ledger));
        servers.spawn(mail::serve(mail, folder.join("sent")));
        Ok(Practice { folder, servers: Some(servers) })
    }
}

/// Listens where the saved connection points, or on any free port if there is none yet.
fn listen(saved: &[Connection], name: &str) -> Result<TcpListener> {
    let hint =
        format!("If they are not running elsewhere, remove the connection “{name}” and start them again.");
    let refuse = |message: String| Error::refused(Code::PracticePort, message, &hint);
    let port = match saved.iter().find(|it| it.name == name).map(|it| it.service.address()) {
        None => 0,
        Some(address) => {
            let port = address
                .trim_start_matches("http://")
                .strip_prefix(&format!("{HOST}:"))
                .and_then(|it| it.parse().ok());
            port.ok_or_else(|| {
                refuse(format!("The connection “{name}” does not lead to the practice servers."))
            })?
        }
    };
    let listener = TcpListener::bind((HOST, port)).and_then(|it| it.set_nonblocking(true).map(|()| it));
    listener.map_err(|cause| refuse(format!("The practice servers cannot use port {port}: {cause}.")))
}

fn connections(folder: &Path, (payments, mail): (u16, u16)) -> [Connection; 4] {
    let shop = SqliteService { path: folder.join(shop::DATABASE), effect: Effect::Write };
    let payments = HttpService {
        url: format!("http://{HOST}:{payments}"),
        auth: HttpAuth::Bearer,
        effect: Effect::Payment,
        get_is_read: true,
        honours_idempotency_key: true,
    };
    let payouts = HttpService { url: format!("{}/bank", payments.url), ..payments.clone() };
    let mail = EmailService {
        host: HOST.to_string(),
        port: mail,
        security: EmailSecurity::None,
        certificate: None,
        user: String::new(),
        from: "Practice shop <billing@shop.example>".into(),
    };
    [
        Connection::new(SHOP, Service::Sqlite(shop)),
        Connection { amounts: Some(AmountUnit::Whole), ..Connection::new(PAYMENTS, Service::Http(payments)) },
        Connection { amounts: Some(AmountUnit::Minor), ..Connection::new(PAYOUTS, Service::Http(payouts)) },
        Connection::new(MAIL, Service::Email(mail)),
    ]
}
