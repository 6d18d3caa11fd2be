//! Settings, Connections. A secret comes in here, and never goes back out.

use super::outside::launch;
use crate::shell::Shell;
use countersign_core::Result;
use countersign_core::connections::offers::{self, Offer};
use countersign_core::connections::{Connection, Person, SignInPage, Tested};
use serde::Serialize;
use specta::Type;
use std::sync::atomic::{AtomicU64, Ordering};
use tauri::{AppHandle, State};
use tauri_specta::Event;

/// A sign-in goes on until this has moved, so each ends the one before it.
static SIGN_INS: AtomicU64 = AtomicU64::new(0);

/// The browser was sent to this page.
#[derive(Clone, Serialize, Type, Event)]
pub(crate) struct SignInOpened(String);

#[tauri::command]
#[specta::specta]
pub(crate) fn connection_kinds() -> Result<Vec<Offer>> {
    offers::all()
}

#[tauri::command]
#[specta::specta]
pub(crate) fn complete_connection(shell: State<'_, Shell>, connection: Connection) -> Result<Connection> {
    shell.desk()?.connections().complete(connection)
}

/// Returns once the person has signed in.
#[tauri::command]
#[specta::specta]
pub(crate) fn sign_in(
    app: AppHandle,
    shell: State<'_, Shell>,
    connection: Connection,
    secret: Option<String>,
) -> Result<()> {
    let own = SIGN_INS.fetch_add(1, Ordering::SeqCst) + 1;
    let show = move |SignInPage { address, .. }| {
        // The window offers the address too, for when no browser opens.
        drop(launch(std::ffi::OsStr::new(&address)));
        drop(SignInOpened(address).emit(&app));
    };
    shell.sign(|desk, signer| {
        let is_cancelled = &|| SIGN_INS.load(Ordering::SeqCst) != own;
        let person = Person { is_elsewhere: false, show: &show, is_cancelled };
        desk.connections().sign_in(signer, &connection, secret.as_deref(), &person)
    })
}

#[tauri::command]
#[specta::specta]
pub(crate) fn cancel_sign_in() {
    SIGN_INS.fetch_add(1, Ordering::SeqCst);
}

#[tauri::command]
#[specta::specta]
pub(crate) fn connections(shell: State<'_, Shell>) -> Result<Vec<Connection>> {
    shell.desk()?.connections().list()
}

#[tauri::command]
#[specta::specta]
pub(crate) fn test_connection(
    shell: State<'_, Shell>,
    connection: Connection,
    secret: Option<String>,
) -> Result<Tested> {
    if connection.service.program().is_some() {
        return shell
            .sign(|desk, signer| desk.connections().sign_and_test(signer, &connection, secret.as_deref()));
    }
    shell.desk()?.connections().test(&connection, secret.as_deref())
}

#[tauri::command]
#[specta::specta]
pub(crate) fn save_connection(
    shell: State<'_, Shell>,
    connection: Connection,
    secret: Option<String>,
) -> Result<()> {
    shell.sign(|desk, signer| desk.connections().save(signer, connection, secret.as_deref()))
}

#[tauri::command]
#[specta::specta]
pub(crate) fn remove_connection(shell: State<'_, Shell>, name: String) -> Result<()> {
    shell.sign(|desk, signer| desk.connections().remove(signer, &name))
}
