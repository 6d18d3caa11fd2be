//! The tools that steps call, and the lists of all tools and all kinds of connection.

mod act;
mod amounts;
mod api;
mod args;
mod breakdown;
mod chat;
pub mod connections;
mod contract;
mod data;
mod db;
mod email;
mod fields;
mod figures;
mod files;
pub(crate) mod hiding;
mod http;
mod limits;
mod llm;
mod mcp;
mod net;
pub(crate) mod probe;
mod reach;
mod reader;
mod sandbox;
mod shell;
pub(crate) mod sign_in;
mod spec;
mod tables;
mod temporal;
mod tls;
mod toolbox;

pub(crate) use act::{Assignment, NAME as BY_MODEL};
pub(crate) use amounts::{is_unit_word, unreadable_amount};
pub(crate) use api::is_web_request;
pub(crate) use chat::post_to_chat;
pub use contract::{Call, Output, Tool, ToolError, Verdict};
pub(crate) use contract::{Cause, Host, Source};
pub use countersign_model::outcome::Preview;
pub(crate) use db::column_source;
pub(crate) use email::{is_address, mail_to_person};
pub(crate) use fields::words_of;
pub(crate) use figures::is_quantity;
pub(crate) use files::{given, hash_file, is_inside, read_inside};
pub(crate) use http::{client::post_protobuf, parse_url};
pub(crate) use llm::{most_cost, offered_models};
pub(crate) use net::{http_client, is_this_computer, root_cause};
pub(crate) use sandbox::WARNING as NO_SANDBOX;
pub(crate) use shell::NAME as COMMAND;
pub(crate) use shell::apart::run_apart;
pub(crate) use tables::{RESHAPING, distinct, spreadsheet, test_in_words};
pub(crate) use toolbox::{Connected, Toolbox};

use std::sync::Arc;

/// The tools that every plan can name, in the order of the picker.
fn built_in() -> Vec<Arc<dyn Tool>> {
    let mut tools: Vec<Arc<dyn Tool>> = vec![Arc::new(data::value())];
    tools.extend(files::tools());
    tools.extend(tables::tools());
    tools.extend(db::tools());
    tools.push(Arc::new(email::EmailSend::new()));
    tools.push(Arc::new(http::HttpRequest::new()));
    tools.push(Arc::new(llm::LlmGenerate::new()));
    tools.push(Arc::new(act::LlmAct::new()));
    tools.push(Arc::new(shell::ShellRun::new()));
    tools.push(Arc::new(temporal::TemporalRun::new()));
    tools
}

connections::kind::list_kinds! {
    Email(EmailService) in email::connection, "email" for "email";
    Http(HttpService) in http::connection, "http" for "http";
    OpenApi(ApiService) in api::connection, "openapi" for "openapi";
    Postgres(PostgresService) in db::postgres, "postgres" for "database";
    Sqlite(SqliteService) in db::sqlite, "sqlite" for "database";
    Model(ModelService) in llm::connection, "model" for "model";
    Mcp(McpService) in mcp::connection, "mcp" for "mcp";
    HostedMcp(HostedMcpService) in mcp::hosted, "hosted-mcp" for "mcp";
    Temporal(TemporalService) in temporal, "temporal" for "temporal";
    Chat(ChatService) in chat, "chat-webhook" for "chat";
}
