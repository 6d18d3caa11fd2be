//! Settings, Connections. A secret comes in here, and never goes back out.

use crate::shell::Shell;
use countersign_core::Result;
use countersign_core::connections::{Connection, Service, Tested};
use tauri::State;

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
    if matches!(connection.service, Service::Mcp(_)) {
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
