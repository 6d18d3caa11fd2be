//! A subcommand for each kind of connection, with options that are made from the kind's description.

use super::settings::{Class, full_path};
use crate::args::key_and_value;
use clap::builder::{EnumValueParser, PossibleValuesParser, TypedValueParser, ValueParser};
use clap::error::ErrorKind;
use clap::{Arg, ArgAction, ArgMatches, Command, Error, FromArgMatches, Subcommand, value_parser};
use countersign_core::connections::Service;
use countersign_core::connections::kind::{Condition, Flag, Input, Kind, Setting, place_of};
use countersign_model::plan::Money;
use countersign_model::risk::Effect;
use serde_json::{Value, json};

pub struct Typed(pub Service);

impl Subcommand for Typed {
    fn augment_subcommands(command: Command) -> Command {
        command.subcommands(Service::kinds().iter().map(|kind| {
            Command::new(kind.name)
                .about(kind.help)
                .args(flags(kind).map(|(field, flag)| option(kind, field, flag)))
        }))
    }

    fn augment_subcommands_for_update(command: Command) -> Command {
        Self::augment_subcommands(command)
    }

    fn has_subcommand(name: &str) -> bool {
        Service::kinds().iter().any(|kind| kind.name == name)
    }
}

impl FromArgMatches for Typed {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, Error> {
        let chosen = |kind: Kind| Some((matches.subcommand_matches(kind.name)?, kind));
        let (given, kind) = Service::kinds()
            .into_iter()
            .find_map(chosen)
            .ok_or_else(|| Error::new(ErrorKind::MissingSubcommand))?;
        let mut settings = kind.blank();
        for (field, flag) in flags(&kind) {
            let Some(value) = value_of(field, flag, given) else { continue };
            if let Some(Condition { key, is }) = &field.only_if {
                *place_of(&mut settings, key) = is.clone();
            }
            *place_of(&mut settings, field.key) = value;
        }
        serde_json::from_value(settings).map(Self).map_err(|cause| Error::raw(ErrorKind::InvalidValue, cause))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), Error> {
        Self::from_arg_matches(matches).map(|typed| *self = typed)
    }
}

fn flags(kind: &Kind) -> impl Iterator<Item = (&Setting, &Flag)> {
    kind.fields.iter().filter_map(|field| Some((field, field.flag.as_ref()?)))
}

fn option(kind: &Kind, field: &Setting, flag: &Flag) -> Arg {
    let rivals = flags(kind).filter(|(other, its_flag)| {
        let mut settled = settles(field, flag);
        settled.any(|(key, is)| settles(other, its_flag).any(|(its_key, its)| key == its_key && is != its))
    });
    let option =
        Arg::new(flag.name).required(flag.is_required).conflicts_with_all(rivals.map(|(_, it)| it.name));
    if flag.sets.is_some() {
        return option.long(flag.name).help(flag.help).action(ArgAction::SetTrue);
    }
    let help = match &field.default {
        Value::String(usual) if !usual.is_empty() => format!("{} [default: {usual}]", flag.help),
        Value::Number(usual) => format!("{} [default: {usual}]", flag.help),
        _ => flag.help.into(),
    };
    let option = option.help(help).value_name(flag.value_name).value_parser(parser(&field.input));
    match field.input {
        Input::Command => option.last(true).num_args(1..).action(ArgAction::Append),
        Input::Variables => option.long(flag.name).action(ArgAction::Append),
        _ => option.long(flag.name),
    }
}

/// The settings to which the option gives a fixed value. Two options that disagree on one cannot be given together.
fn settles<'a>(field: &'a Setting, flag: &'a Flag) -> impl Iterator<Item = (&'a str, &'a Value)> {
    let own = flag.sets.iter().map(|value| (field.key, value));
    own.chain(field.only_if.iter().map(|condition| (condition.key, &condition.is)))
}

/// Each gives the value as it is stored.
fn parser(input: &Input) -> ValueParser {
    match input {
        Input::Port => value_parser!(u16).map(Value::from).into(),
        Input::Tick => clap::builder::BoolValueParser::new().map(Value::from).into(),
        Input::Price => (|text: &str| Money::typed(text).map(|price| json!(price))).into(),
        Input::File => full_path.try_map(serde_json::to_value).into(),
        Input::FileOrAddress => (|text: &str| match text.contains("://") {
            true => Ok(json!(text)),
            false => full_path(text).map(|path| json!(path.to_string_lossy())),
        })
        .into(),
        Input::Class => EnumValueParser::<Class>::new().map(|class| json!(Effect::from(class))).into(),
        Input::Choice { options } => {
            PossibleValuesParser::new(options.iter().map(|(value, _)| *value)).map(Value::from).into()
        }
        Input::Variables => key_and_value.map(|(name, value)| json!({ name: value })).into(),
        _ => clap::builder::StringValueParser::new().map(Value::from).into(),
    }
}

fn value_of(field: &Setting, flag: &Flag, given: &ArgMatches) -> Option<Value> {
    if flag.sets.is_some() {
        return flag.sets.clone().filter(|_| given.get_flag(flag.name));
    }
    let mut values = given.get_many::<Value>(flag.name)?;
    match field.input {
        Input::Command => Some(values.cloned().collect()),
        Input::Variables => {
            Some(Value::Object(values.filter_map(Value::as_object).flat_map(Clone::clone).collect()))
        }
        _ => values.next().cloned(),
    }
}
