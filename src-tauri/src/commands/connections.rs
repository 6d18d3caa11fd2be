//! Settings, Connections. A secret comes in here, and never goes back out.

use crate::shell::Shell;
use countersign_core::Result;
use countersign_core::connections::kind::Kind;
use countersign_core::connections::{Connection, Service, Tested};
use serde::Serialize;
use specta::Type;
use tauri::State;

/// A kind of connection, with what the window needs to add one.
#[derive(Serialize, Type)]
pub(crate) struct KindToAdd {
    kind: Kind,
    blank: Service,
    /// Testing it runs a program, which a person signs first.
    runs_program: bool,
}

#[tauri::command]
#[specta::specta]
pub(crate) fn connection_kinds() -> Result<Vec<KindToAdd>> {
    let to_add = |kind: Kind| {
        let blank: Service = serde_json::from_value(kind.blank())?;
        Ok(KindToAdd { kind, runs_program: blank.program().is_some(), blank })
    };
    Service::kinds().into_iter().map(to_add).collect()
}

#[tauri::command]
#[specta::specta]
pub(crate) async fn connections(shell: State<'_, Shell>) -> Result<Vec<Connection>> {
    shell.call(|desk| desk.connections().list()).await
}

#[tauri::command]
#[specta::specta]
pub(crate) async fn test_connection(
    shell: State<'_, Shell>,
    connection: Connection,
    secret: Option<String>,
) -> Result<Tested> {
    if connection.service.program().is_some() {
        return shell
            .sign(move |desk, signer| {
                desk.connections().sign_and_test(signer, &connection, secret.as_deref())
            })
            .await;
    }
    shell.call(move |desk| desk.connections().test(&connection, secret.as_deref())).await
}

#[tauri::command]
#[specta::specta]
pub(crate) async fn save_connection(
    shell: State<'_, Shell>,
    connection: Connection,
    secret: Option<String>,
) -> Result<()> {
    shell.sign(move |desk, signer| desk.connections().save(signer, connection, secret.as_deref())).await
}

#[tauri::command]
#[specta::specta]
pub(crate) async fn remove_connection(shell: State<'_, Shell>, name: String) -> Result<()> {
    shell.sign(move |desk, signer| desk.connections().remove(signer, &name)).await
}
