//! Reads a list to its end. A reply that shows that there is more is never passed on as if it were all.

use super::address::{is_under, parse_url};
use super::client::{MAX_REPLY_BYTES, Request};
use super::graphql::GraphQl;
use super::more::{self, More, Page, Way};
use super::owed::Owed;
use super::refusal::{self, Purpose};
use super::reply::Reply;
use super::whole::Whole;
use super::{form, service_of};
use crate::tools::args::Arguments;
use crate::tools::limits::RateLimit;
use crate::tools::spec::Field;
use crate::tools::{Call, ToolError, Verdict};
use countersign_model::risk::Risk;
use countersign_model::tool::Answer;
use countersign_model::words;
use reqwest::{Method, StatusCode};
use serde_json::Value;
use std::collections::HashSet;
use std::time::{Duration, Instant};
use url::Url;

pub(super) const ALL: &str = "all";
pub(super) const MAIN_LIST: &str = "main list";
pub(super) const FIRST: &str = "first";
const MOST_PAGES: u32 = 1_000;
const MOST_WAITS: u32 = 5;

pub(super) fn choice() -> Field {
    let about = "A list is read to its end. “first” takes one page, and “main list” lets lists inside it be cut short.";
    Field::choice("pages", "Pages", about, &[ALL, FIRST, MAIN_LIST]).optional()
}

/// The reading of one request's reply.
pub(super) struct Reading<'a> {
    call: &'a Call<'a>,
    request: Request,
    graphql: Option<GraphQl>,
}

impl<'a> Reading<'a> {
    pub(super) fn new(call: &'a Call<'a>, request: Request) -> Self {
        Self { call, request, graphql: GraphQl::of(call.with) }
    }

    /// Whether asking again, for another page, repeats no effect.
    fn only_asks(&self) -> bool {
        self.request.method == Method::GET || self.graphql.as_ref().is_some_and(|it| !it.may_change())
    }

    /// The reply with all its pages, and how many those were.
    pub(super) async fn whole(&self) -> Result<(Reply, u32), ToolError> {
        let first = match self.request.method {
            Method::GET => self.patiently(&self.request, false).await?,
            _ => self.request.clone().send(self.call.time_limit()).await?,
        };
        let (url, body) = self.request.identity();
        let sent = format!("{} {}", url.path(), String::from_utf8_lossy(&body.unwrap_or_default()));
        let sent = sent.to_lowercase();
        let purpose = match () {
            _ if self.only_asks() => Purpose::Look,
            _ if self.call.pays => Purpose::Payment(url.path()),
            _ => Purpose::Change(&sent),
        };
        if let Some(error) = first.failure().or_else(|| first.refusal(purpose)) {
            return Err(first.attached_to(error));
        }
        let wanted = self.call.with.text("pages");
        if wanted == FIRST || self.request.method == Method::HEAD {
            return Ok((first, 1));
        }
        let names_position =
            more::names_position(&first.url) || self.graphql.as_ref().is_some_and(GraphQl::names_position);
        let json = first.json();
        let page = self.page(&first, &json, (!names_position).then_some(0), false);
        let (counts_from_zero, more) = (page.is_numbered_zero(), page.more());
        let (reply, pages) = match more {
            Some(more) if !self.only_asks() && more.is_certain => return Err(self.not_repeated(&first)),
            _ if !self.only_asks() => return Ok((first, 1)),
            // Reading on would give the later pages twice to a plan that fetches them one by one.
            Some(_) if names_position && wanted.is_empty() => {
                let error = incomplete("the step asks for a certain page");
                let on = Answer::new("Read on to the end", "pages", ALL);
                let hint =
                    "Set “Pages” to “first” for that page alone, or to “all” to read on from it.".into();
                return Err(ToolError { hint, ..error }.offering([only_one(), on]));
            }
            Some(more) => {
                let whole = Whole::new(more.holder.clone(), json);
                self.read_on(first, more, whole, !names_position, counts_from_zero).await?
            }
            None => (first, 1),
        };
        match more::cut_list("", &reply.json()).filter(|_| wanted != MAIN_LIST) {
            Some(name) => Err(cut_inside(name)),
            None => Ok((reply, pages)),
        }
    }

    fn page<'p>(
        &self,
        reply: &'p Reply,
        json: &'p Value,
        items_before: Option<usize>,
        from_zero: bool,
    ) -> Page<'p> {
        let (url, headers, is_graphql) = (&reply.url, &reply.headers, self.graphql.is_some());
        Page { url, headers, json, is_graphql, items_before, counts_from_zero: from_zero }
    }

    async fn read_on(
        &self,
        mut reply: Reply,
        mut more: More,
        mut whole: Whole,
        is_from_start: bool,
        counts_from_zero: bool,
    ) -> Result<(Reply, u32), ToolError> {
        let (mut bytes, mut asked) = (reply.text.len(), HashSet::from([self.request.identity()]));
        let (first, mut owed) = (reply.json(), Owed::default());
        owed.take(
            &self.page(&reply, &first, is_from_start.then_some(0), counts_from_zero).count(&more.holder),
        );
        // With the records that came twice, as the service counts them.
        let mut received = whole.items();
        for pages in 2..=MOST_PAGES {
            let request = self.next_request(&reply.url, more.way)?;
            if !asked.insert(request.identity()) {
                return Err(incomplete("its pages go round in a circle"));
            }
            reply = self.patiently(&request, true).await.map_err(|error| on_page(pages, error))?;
            if let Some(error) = reply.failure().or_else(|| reply.refusal(Purpose::Look)) {
                return Err(on_page(pages, error));
            }
            bytes += reply.text.len();
            if bytes > MAX_REPLY_BYTES {
                return Err(incomplete(&format!(
                    "it is longer than {}",
                    words::size(MAX_REPLY_BYTES as u64)
                )));
            }
            let json = reply.json();
            let page = self.page(&reply, &json, is_from_start.then_some(received), counts_from_zero);
            let (next, count) = (page.more(), page.count(&more.holder));
            // A page that has something new to say in place of items says what went wrong.
            let news = refusal::own_message(&json).filter(|it| refusal::own_message(&first) != Some(*it));
            if let Some(news) = news.filter(|_| count.items == 0) {
                return Err(on_page(pages, ToolError::new(Verdict::Failed, reply.reported(news.into()), "")));
            }
            owed.take(&count);
            received += count.items as usize;
            whole.add(json).map_err(|why| incomplete(&format!("the next page {why}")))?;
            match next.filter(|next| next.holder == more.holder) {
                Some(next) => more = next,
                None => {
                    if let Some(missing) = owed.missing() {
                        return Err(incomplete(&format!("{missing} that the service announced never came")));
                    }
                    let json =
                        whole.into_json().ok_or_else(|| incomplete("its pages hold no list to join"))?;
                    reply.text = json.to_string();
                    reply.headers.remove("content-length");
                    return Ok((reply, pages));
                }
            }
        }
        Err(incomplete(&format!("it has more than {MOST_PAGES} pages")))
    }

    fn next_request(&self, current: &Url, way: Way) -> Result<Request, ToolError> {
        let no_way = || incomplete("it does not say how to get the rest");
        let mut request = self.request.for_another_page();
        match way {
            Way::Unknown => return Err(no_way()),
            Way::GraphQlCursor(cursor) => {
                let body = self.graphql.as_ref().and_then(|graphql| graphql.after(&cursor));
                let why = "the query takes no position. Give its list “after: $cursor”";
                request.json(&body.ok_or_else(|| incomplete(why))?);
            }
            Way::Parameter(name, value) => {
                let is_other = |pair: &&str| {
                    url::form_urlencoded::parse(pair.as_bytes()).next().is_some_and(|(own, _)| own != name)
                };
                let position = format!("{}={}", form::escaped(&name), form::escaped(&value));
                let others = current.query().unwrap_or_default().split('&').filter(is_other);
                request.url = current.clone();
                request.url.set_query(Some(&others.chain([position.as_str()]).collect::<Vec<_>>().join("&")));
            }
            Way::Address(address) => {
                let next = current.join(&address).ok().and_then(|next| parse_url(next.as_str()).ok());
                request.url = next.ok_or_else(no_way)?;
            }
        }
        let is_inside = match service_of(self.call.connection) {
            Some(service) => parse_url(&service.url).is_ok_and(|base| is_under(&base, &request.url)),
            None => request.url.origin() == current.origin(),
        };
        let elsewhere = &request.url[..url::Position::AfterPath];
        if !is_inside {
            return Err(incomplete(&format!("the rest is at {elsewhere}, where this step may not go")));
        }
        Ok(request)
    }

    /// Waits as long as the service asks, if the step has that much time.
    async fn patiently(&self, request: &Request, is_later_page: bool) -> Result<Reply, ToolError> {
        let deadline = self.call.time_limit();
        let pause = async |time: Duration| {
            let waited = deadline.within(tokio::time::sleep(time)).await;
            waited.ok_or_else(|| deadline.error(Verdict::NotDone, "Reading the list"))
        };
        let limit = self.call.connection.filter(|_| is_later_page).and_then(RateLimit::of_connection);
        while let Some(limit) = limit.as_ref().filter(|limit| !limit.try_call(Instant::now())) {
            pause(limit.delay(Instant::now())).await?;
        }
        let mut waits = 0;
        loop {
            let reply = request.clone().send(deadline).await?;
            let wait = match reply.status {
                StatusCode::TOO_MANY_REQUESTS if is_later_page => {
                    reply.retry_after().or(Some(Duration::from_secs(1 << waits)))
                }
                StatusCode::TOO_MANY_REQUESTS => reply.retry_after(),
                StatusCode::SERVICE_UNAVAILABLE if is_later_page => reply.retry_after(),
                _ => None,
            };
            match wait.filter(|wait| waits < MOST_WAITS && *wait < deadline.left()) {
                Some(wait) => pause(wait).await?,
                None => return Ok(reply),
            }
            waits += 1;
        }
    }

    fn not_repeated(&self, reply: &Reply) -> ToolError {
        let error = incomplete(&format!("a {} request is never sent again by itself", self.request.method));
        let effect = service_of(self.call.connection).map(|service| service.effect);
        // A step that failed may be tried again, which a payment that was made must not be.
        let is_critical = effect.is_some_and(|effect| effect.risk(false) == Risk::Critical);
        let verdict = if is_critical { Verdict::Unknown } else { Verdict::Failed };
        reply.attached_to(ToolError { verdict, ..error }.offering([only_one()]))
    }
}

fn only_one() -> Answer {
    Answer::new("Use only this page", "pages", FIRST)
}

fn incomplete(why: &str) -> ToolError {
    let message = format!("The reply is only part of a longer list, and {why}.");
    let hint = "Ask for less, or for larger pages. If one page is all that you need, set “Pages” to “first”.";
    ToolError::new(Verdict::Failed, message, hint).offering([only_one()])
}

fn cut_inside(name: &str) -> ToolError {
    let which = if name.is_empty() { "A list".into() } else { format!("The list “{name}”") };
    let hint = "Fetch it from its own address. If you do not need all of it, set “Pages” to “main list”.";
    ToolError::new(Verdict::Failed, format!("{which} inside the reply is cut short."), hint)
        .offering([Answer::new("Go on without the rest of it", "pages", MAIN_LIST)])
}

/// Only the first request can have had an effect, and that one was answered.
fn on_page(page: u32, error: ToolError) -> ToolError {
    let message = format!("Page {page} of the list could not be read. {}", error.message);
    match error.verdict {
        // The pages so far only asked, so with a new token they can be read again.
        Verdict::Failed => ToolError { message, cause: error.cause, ..incomplete("") },
        _ => {
            let hint = "Try again, with a higher time limit if the list is long.".into();
            ToolError { verdict: Verdict::NotDone, message, hint, ..error }
        }
    }
}
