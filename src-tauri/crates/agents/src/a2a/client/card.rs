//! Reading what an agent says about itself.

use super::rpc::{Answers, Fault};
use crate::a2a::CARD_PATH;
use crate::a2a::background::no_resources;
use crate::a2a::plan_mode::{first_text, is_plan_mode, list, text};
use countersign_core::features::a2a::{Card, Line, Phase, Skill};
use countersign_core::{Code, Error, Result};
use serde_json::Value;
use std::time::Duration;

const PATIENCE: Duration = Duration::from_secs(20);
const LARGEST_CARD: usize = 200_000;

/// Fetches the card at an agent's address, and gives that address in full too. No token is sent.
pub fn read_card(address: &str) -> Result<(String, Card)> {
    let line = Line::to(address)?;
    let mut url = line.url.clone();
    if !url.path().ends_with(".json") {
        url.set_path(&format!("{}{CARD_PATH}", line.url.path().trim_end_matches('/')));
    }
    let fetch = async {
        let response = line.http.get(url.clone()).timeout(PATIENCE).send().await?;
        match response.status() {
            status if status.is_success() => Answers::new(response).next_bytes().await,
            status => Err(Fault::Refused(format!("it answered {status}"))),
        }
    };
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(no_resources)?;
    let fetched = runtime.block_on(fetch);
    runtime.shutdown_background();
    let no_card = |why: &str| {
        let hint = "Check the address, and that the agent is running.";
        Error::bad_input(Code::NoCard, format!("No agent card could be read at {url}: {why}."), hint)
    };
    let card = match fetched {
        Ok(Some(bytes)) if bytes.len() > LARGEST_CARD => return Err(no_card("it is larger than 200 kB")),
        Ok(Some(bytes)) => {
            serde_json::from_slice::<Value>(&bytes).ok().filter(|card| card["name"].is_string())
        }
        Err(Fault::Unreachable(why) | Fault::Lost(why) | Fault::Refused(why)) => return Err(no_card(&why)),
        _ => None,
    };
    Ok((line.url.into(), understand(&card.ok_or_else(|| no_card("what is there is something else"))?)?))
}

fn understand(card: &Value) -> Result<Card> {
    let unsupported =
        |message: String| Error::bad_input(Code::UnsupportedAgent, message, "Ask whoever runs the agent.");
    let is_ours =
        |it: &&Value| it["protocolBinding"] == "JSONRPC" && text(&it["protocolVersion"]).starts_with("1.");
    let interface = list(&card["supportedInterfaces"]).find(is_ours).ok_or_else(|| {
        unsupported(
            "The agent does not offer A2A 1.0 over JSON-RPC, which is what Countersign speaks.".into(),
        )
    })?;
    let capabilities = &card["capabilities"];
    let (ours, others): (Vec<_>, Vec<_>) =
        list(&capabilities["extensions"]).partition(|extension| is_plan_mode(&text(&extension["uri"])));
    if let Some(needed) = others.iter().find(|extension| extension["required"] == true) {
        return Err(unsupported(format!(
            "The agent needs an extension that Countersign lacks: {}.",
            text(&needed["uri"])
        )));
    }
    let flagged = [&capabilities["planMode"], &card["planMode"]]
        .into_iter()
        .find(|it| **it == true || it["supported"] == true);
    let phases = match flagged.or(ours.first().map(|extension| &extension["params"])) {
        None => Vec::new(),
        Some(offer) if !offer["phases"].is_array() => Phase::FIVE.into(),
        Some(offer) => {
            list(&offer["phases"]).filter_map(|it| serde_json::from_value(it.clone()).ok()).collect()
        }
    };
    let skill =
        |it: &Value| Skill { name: first_text(it, &["name", "id"]), description: text(&it["description"]) };
    Ok(Card {
        name: text(&card["name"]),
        description: text(&card["description"]),
        version: text(&card["version"]),
        endpoint: text(&interface["url"]),
        tenant: interface["tenant"].as_str().filter(|tenant| !tenant.is_empty()).map(String::from),
        streams: capabilities["streaming"] == true,
        needs_token: list(&card["securityRequirements"]).next().is_some(),
        phases,
        extension: ours.first().map(|extension| text(&extension["uri"])),
        skills: list(&card["skills"]).map(skill).collect(),
    })
}
