//! A mail server that delivers nothing. It keeps each message as a file.

use crate::record;
use std::io;
use std::path::{Path, PathBuf};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};

/// For all that one client sends.
const MAX_BYTES: u64 = 50_000_000;

pub(super) async fn serve(listener: std::net::TcpListener, folder: PathBuf) -> io::Result<()> {
    let listener = TcpListener::from_std(listener)?;
    loop {
        let ((client, _), folder) = (listener.accept().await?, folder.clone());
        tokio::spawn(async move { converse(client, &folder).await });
    }
}

async fn converse(mut client: TcpStream, folder: &Path) -> io::Result<()> {
    let (from_client, mut to_client) = client.split();
    let mut lines = BufReader::new(from_client.take(MAX_BYTES)).lines();
    to_client.write_all(b"220 Practice mail\r\n").await?;
    while let Some(command) = lines.next_line().await? {
        match command.to_uppercase().as_str() {
            "QUIT" => return to_client.write_all(b"221 Bye\r\n").await,
            "DATA" => {
                to_client.write_all(b"354 Go on\r\n").await?;
                let mut message = String::new();
                loop {
                    match lines.next_line().await?.ok_or(io::ErrorKind::UnexpectedEof)?.as_str() {
                        "." => break,
                        line => message.extend([line.strip_prefix('.').unwrap_or(line), "\r\n"]),
                    }
                }
                let name = record::new_id::<String>("message").map_err(io::Error::other)?;
                tokio::fs::write(folder.join(format!("{name}.eml")), message).await?;
            }
            _ => {}
        }
        to_client.write_all(b"250 OK\r\n").await?;
    }
    Ok(())
}
