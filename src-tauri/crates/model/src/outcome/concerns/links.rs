//! A host, an address or a bank account that neither the data nor an earlier approval knows.

use super::case::{Case, Group, by_count, distinct, each_text_as_read, grouped, is_host, some_of};
use super::columns::is_among;
use super::mentions::{Mention, Mentioned, looks_like, mentions};
use crate::outcome::{Concern, ConcernKind};
use crate::tool::is_unknown;
use std::collections::HashMap;

/// Their links can lead anywhere, so the host vouches for nothing.
const SHORTENERS: &str = "bit.ly,t.co,tinyurl.com,goo.gl,ow.ly,is.gd,buff.ly,rebrand.ly,cutt.ly,rb.gy,t.ly,tiny.cc,shorturl.at,s.id";

fn is_known(case: &Case, name: &str) -> bool {
    case.is_ours(name) || case.is_approved(name) || case.is_in_data(name)
}

fn sorted<'a>(names: &[&'a str]) -> Vec<&'a str> {
    let mut names = names.to_vec();
    names.sort_unstable();
    names
}

/// A request that uses no connection, so that no person chose where it goes.
pub(super) fn new_host(case: &Case) -> Vec<Concern> {
    let findings = case.outcome.rows().filter_map(|(row, effect)| {
        let host = &effect.recipients().find(|it| is_host(it))?.value;
        let is_free = case.step(&effect.step)?.connection.is_none() && !is_unknown(host);
        (is_free && !is_known(case, host)).then_some((&effect.step, row, host.as_str()))
    });
    let concern = |Group { rows, found, .. }: Group<_, &str>| {
        let (go, hosts) = (case.subject(&rows, "goes", "go"), distinct(found));
        let is = by_count(&hosts, "is", "are");
        let sentence =
            format!("{go} to {}, which {is} new to this plan and none of your connections.", some_of(&hosts));
        case.concern(ConcernKind::NewHost, rows, sentence, &sorted(&hosts))
    };
    grouped(findings).map(concern).collect()
}

/// What messages and requests mention that nothing vouches for, by step and kind.
pub(super) fn unknown_mentions(case: &Case) -> Vec<Concern> {
    let (mut findings, mut known) = (Vec::new(), HashMap::new());
    for (row, effect) in case.outcome.rows() {
        each_text_as_read(effect, &mut |name, text| {
            let is_destination = |it: &Mention| {
                name == "url" && effect.recipients().any(|to| to.value.trim_start_matches("www.") == it.name)
            };
            for mention in
                mentions(text).into_iter().filter(|it| name != "attachments" && !is_destination(it))
            {
                let is_short = mention.kind == Mentioned::Host && is_among(&mention.name, SHORTENERS);
                let is_own = || case.cells(effect).any(|it| it.text.contains(&mention.name));
                let name =
                    if is_short { format!("{}{}", mention.name, mention.path) } else { mention.name.clone() };
                if !is_own()
                    && !*known.entry(name.clone()).or_insert_with(|| !is_short && is_known(case, &name))
                {
                    findings.push(((effect.step.as_str(), mention.kind, is_short), row, name));
                }
            }
        });
    }
    grouped(findings).map(|group| about_mentions(case, group)).collect()
}

fn about_mentions(case: &Case, group: Group<(&str, Mentioned, bool), String>) -> Concern {
    let Group { cause: (_, mentioned, is_short), rows, found } = group;
    let names = distinct(found.iter().map(String::as_str));
    let domain = names[0].rsplit('@').next().unwrap_or_default();
    let model =
        case.own_domains().find(|own| looks_like(domain, own) || domain.starts_with(&format!("{own}.")));
    let fault = match model {
        _ if is_short => "can lead anywhere".into(),
        Some(model) if names.len() == 1 => format!("only looks like {model}"),
        _ => format!("{} in none of the data", by_count(&names, "is", "are")),
    };
    let (kind, say) = match mentioned {
        Mentioned::Host => (ConcernKind::UnknownLink, case.subject(&rows, "links to", "link to")),
        Mentioned::Address => (ConcernKind::NotInData, case.subject(&rows, "names", "name")),
        Mentioned::Account => {
            (ConcernKind::NotInData, case.subject(&rows, "names the bank account", "name the bank account"))
        }
    };
    let sentence = format!("{say} {}, which {fault}.", some_of(&names));
    case.concern(kind, rows, sentence, &sorted(&names))
}

#[cfg(test)]
mod tests {
    use super::super::examples::*;

    fn saying(text: &'static str) -> Example {
        Example::new().mailing(move |mail| mail.body += text)
    }

    #[test]
    fn a_link_needs_something_to_vouch_for_it() {
        saying(" See https://help.ours.example/pay").raises_none();
        saying(" See far[.]example").raises("6 emails link to far.example, which is in none of the data.");
        saying(" See https://ours.example.far.example/")
            .raises("6 emails link to ours.example.far.example, which only looks like ours.example.");
        saying(" See far.example/b").after_signing(&saying(" See https://far.example/a")).raises_none();
    }

    #[test]
    fn a_short_link_is_accepted_only_as_it_is() {
        saying(" bit.ly/a").after_signing(&saying(" bit.ly/a")).raises_none();
        saying(" bit.ly/b")
            .after_signing(&saying(" bit.ly/a"))
            .raises("6 emails link to bit.ly/b, which can lead anywhere.");
    }

    #[test]
    fn an_account_to_pay_into() {
        saying(" Pay to LT12 1000 0111 0100 1000.")
            .raises("6 emails name the bank account LT12 1000 0111 0100 1000, which is in none of the data.");
        saying(" Questions go to help@ours.example.").raises_none();
    }

    #[test]
    fn a_request_without_a_connection() {
        let posting = || Example::new().posting("far.example", "Done".into());
        posting()
            .raises("1 request goes to far.example, which is new to this plan and none of your connections.");
        posting().after_signing(&posting()).raises_none();
    }
}
