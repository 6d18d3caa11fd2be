//! The connection to a language model.

use super::models;
use crate::tools::ToolError;
use crate::tools::connections::kind::{Icon, Input, Kind, Setting, Settings, Topic, Trial};
use crate::tools::connections::{Tested, check};
use countersign_model::plan::Money;
use countersign_model::words;
use serde::{Deserialize, Serialize};
use specta::Type;

const APIS: [(&str, &str); 2] =
    [("openai", "OpenAI, Ollama, llama.cpp or compatible"), ("anthropic", "Anthropic")];

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
#[serde(deny_unknown_fields)]
pub struct ModelService {
    pub api: ModelApi,
    pub url: String,
    pub model: String,
    /// For a million tokens read.
    pub input_price: Money,
    /// For a million tokens written.
    pub output_price: Money,
    /// A person's word that the model may see data before a plan is approved.
    pub is_read: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ModelApi {
    Openai,
    Anthropic,
}

impl Settings for ModelService {
    fn describe() -> Kind {
        Kind {
            label: "Language model",
            topic: Topic::Models,
            icon: Icon::Sparkles,
            purpose: "Draft and sort text, on this computer or with a provider",
            help: "A language model, for llm.generate",
            example_name: "assistant",
            summary: "{model}",
            fields: vec![
                Setting::choice("api", "Provider", &APIS).wide().switch(
                    "anthropic",
                    ModelApi::Anthropic,
                    "Speak Anthropic's API instead of OpenAI's",
                ),
                Setting::new("url", "Address", Input::Word)
                    .example("http://localhost:11434/v1")
                    .example_if("api", ModelApi::Anthropic, "https://api.anthropic.com")
                    .required_flag("url URL", "The API's address, such as http://localhost:11434/v1"),
                Setting::new("model", "Model", Input::Word).required_flag("model MODEL", "The model's name"),
                Setting::secret("Key"),
                Setting::new("input_price", "Price of a million tokens read", Input::Price)
                    .flag("input-price AMOUNT", "The price of a million tokens read"),
                Setting::new("output_price", "Price of a million tokens written", Input::Price)
                    .flag("output-price AMOUNT", "The price of a million tokens written"),
                Setting::new("is_read", "Let plans ask it without approval", Input::Tick)
                    .hint("Only if it may see your data, as a model on this computer may.")
                    .switch("is-read", true, "The model may see data before a plan is approved"),
            ],
            ..Kind::default()
        }
    }

    fn address(&self) -> String {
        self.url.clone()
    }

    fn check(&self, _: bool) -> crate::Result<()> {
        check::address(&self.url).and(check::filled(&self.model, "model"))?;
        let is_priced = !self.input_price.0.is_sign_negative() && !self.output_price.0.is_sign_negative();
        check::require(is_priced, "A price is below zero.", "Correct it.")
    }

    fn test(&self, Trial { pass, deadline, .. }: Trial) -> Result<Tested, ToolError> {
        let secret = pass.text();
        let (names, model) = (models(self, secret, deadline)?, &self.model);
        let message = if names.contains(model) {
            format!("The server answered, and offers {model}.")
        } else {
            let listed = words::excerpt(&names.join(", "), 200);
            format!("The server answered, but does not list {model}. It lists: {listed}")
        };
        Ok(message.into())
    }
}
