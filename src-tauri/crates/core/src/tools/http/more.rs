//! How a reply shows that its list goes on, and how to ask for the rest. Services have many conventions.

use super::owed::Count;
use super::signs::{HEADER_POSITION, Signs, is_paging, lists};
use crate::tools::args::as_text;
use countersign_model::credentials::plain_name;
use countersign_model::tool::pointer_to;
use serde_json::Value;
use std::collections::BTreeMap;
use url::Url;

const HAS_MORE: &[&str] = &[
    "hasmore",
    "hasnextpage",
    "hasnext",
    "hasmorepage",
    "hasmorepages",
    "hasmoreresults",
    "hasmoreitems",
    "hasmoredata",
    "hasmorerecords",
    "more",
    "moreavailable",
    "morerecords",
    "moreresults",
    "istruncated",
];
const IS_LAST: &[&str] = &["islast", "islastpage", "lastpage"];
const NEXT_ADDRESS: &[&str] = &[
    "next",
    "nexturl",
    "nexturi",
    "nextlink",
    "nexthref",
    "odatanextlink",
    "nextpage",
    "nextpageurl",
    "nextpageuri",
    "nextpagelink",
    "nextrecordsurl",
];
/// What the reply calls the position, and the parameter that takes it. An empty one has the reply's own name.
const NEXT_POSITION: &[(&str, &str)] = &[
    ("nextpagetoken", "page_token"),
    ("nextcursor", "cursor"),
    ("nexttoken", ""),
    ("continuationtoken", ""),
    ("nextafter", "after"),
    ("nextstartingafter", "starting_after"),
    ("aftercursor", ""),
    ("nextpage", "page"),
    ("nextoffset", "offset"),
    ("nextpagestart", "start"),
    ("nextmarker", "marker"),
    ("continue", ""),
];
const PAGE: &[&str] = &["page", "currentpage", "pagenumber", "pageno"];
const PAGES: &[&str] = &["totalpages", "pages", "pagecount", "lastpage", "numpages", "nbpages"];
const PAGE_SIZE: &[&str] = &["perpage", "pagesize", "limit", "maxresults", "itemsperpage"];
const OFFSET: &[&str] = &["offset", "skip", "startat"];
const CURSORS: &[&str] =
    &["cursor", "startcursor", "after", "afterid", "startingafter", "endingbefore", "pagetoken", "skiptoken"];
const TOTAL: &[&str] = &[
    "totalcount",
    "totalresults",
    "totalentries",
    "totalrecords",
    "totalsize",
    "totalelements",
    "totalrows",
    "totalhits",
    "totalitemcount",
    "totalrecordcount",
    "numfound",
    "odatacount",
];
/// These can as well be a price, or the pieces in a basket.
const MAYBE_TOTAL: &[&str] = &["total", "totalitems", "count"];

pub(super) enum Way {
    Address(String),
    /// The same address, with this name and value.
    Parameter(String, String),
    GraphQlCursor(String),
    Unknown,
}

pub(super) struct More {
    /// A JSON pointer to the list, or to what holds it.
    pub(super) holder: String,
    pub(super) way: Way,
    /// The reply says so in words that can mean nothing else.
    pub(super) is_certain: bool,
}

pub(super) struct Page<'a> {
    pub(super) url: &'a Url,
    pub(super) headers: &'a BTreeMap<String, String>,
    pub(super) json: &'a Value,
    pub(super) is_graphql: bool,
    /// How many items came before it, if the reading began at the start.
    pub(super) items_before: Option<usize>,
    pub(super) counts_from_zero: bool,
}

/// Whether the address asks for a certain place in a list.
pub(super) fn names_position(url: &Url) -> bool {
    let is_position = |name: &str| [PAGE, OFFSET, CURSORS].concat().contains(&name);
    url.query_pairs().any(|(name, value)| is_position(&plain_name(&name)) && !value.is_empty())
}

/// The name of a list that is cut short, wherever it lies.
pub(super) fn cut_list<'a>(name: &'a str, value: &'a Value) -> Option<&'a str> {
    match value {
        Value::Array(items) => items.iter().find_map(|item| cut_list(name, item)),
        Value::Object(fields) => fields.iter().find_map(|(key, field)| {
            let has_list = is_paging(key) || fields.values().any(Value::is_array);
            let says_more = |key: &str, flag: &Value| *flag == true && HAS_MORE.contains(&&*plain_name(key));
            let mut beside = field.as_object().filter(|_| is_paging(key)).into_iter().flatten();
            if has_list && (says_more(key, field) || beside.any(|(key, flag)| says_more(key, flag))) {
                return Some(name);
            }
            key.strip_suffix("@odata.nextLink").filter(|_| field.is_string()).or_else(|| cut_list(key, field))
        }),
        _ => None,
    }
}

impl Page<'_> {
    pub(super) fn more(&self) -> Option<More> {
        self.more_at(String::new(), self.json)
    }

    pub(super) fn is_numbered_zero(&self) -> bool {
        self.number(&Signs::of(self.json, Some(self.headers))) == Some(0)
    }

    pub(super) fn count(&self, holder: &str) -> Count {
        let signs = |value| Signs::of(value, holder.is_empty().then_some(self.headers));
        self.json.pointer(holder).map(|value| self.count_in(value, &signs(value))).unwrap_or_default()
    }

    fn more_at(&self, holder: String, value: &Value) -> Option<More> {
        let signs = Signs::of(value, holder.is_empty().then_some(self.headers));
        if let Some((way, is_certain)) = self.way_on(value, &signs) {
            return Some(More { holder, way, is_certain });
        }
        // A list inside a record is not what the address pages through.
        let fields = value.as_object().filter(|fields| self.is_graphql || !fields.contains_key("id"))?;
        let mut inner = fields.iter().filter(|(name, field)| field.is_object() && !is_paging(name));
        inner.find_map(|(name, field)| self.more_at(pointer_to(&holder, name), field))
    }

    fn way_on(&self, holder: &Value, signs: &Signs) -> Option<(Way, bool)> {
        let flag = signs.yes_or_no(HAS_MORE).or(signs.yes_or_no(IS_LAST).map(|is_last| !is_last));
        if flag == Some(false) {
            return None;
        }
        let items = main_list(holder, signs).map(|(_, items)| items);
        if self.is_graphql {
            let cursor = signs.text(&["endcursor"]).map(|cursor| Way::GraphQlCursor(cursor.into()));
            return flag.map(|_| (cursor.unwrap_or(Way::Unknown), true));
        }
        // A record can have a `next`, a `page` or a `total` of its own.
        let list = items.filter(|_| holder.get("id").is_none());
        let is_certain = flag.is_some();
        if let Some(address) = signs.text(&["linkheader", "odatanextlink"]) {
            return Some((Way::Address(address.into()), is_certain || signs.has(&["odatanextlink"])));
        }
        let is_address =
            |text: &&str| text.starts_with(['/', '?']) || text.contains("://") || text.contains('?');
        let mut addresses = NEXT_ADDRESS.iter().filter_map(|name| signs.text(&[name])).filter(is_address);
        if let Some(address) = addresses.next().filter(|_| list.is_some() || is_certain) {
            return Some((Way::Address(address.into()), is_certain));
        }
        for (name, parameter) in NEXT_POSITION {
            // A page with nothing on it may leave its list out.
            let is_token = name.ends_with("pagetoken") || name.ends_with("cursor");
            if let Some(position) = signs.text(&[name]).filter(|_| is_token || list.is_some()) {
                let own = signs.name(&[name]).unwrap_or_default();
                let parameter = match *parameter {
                    "" => own,
                    "page_token" if !own.contains('_') => "pageToken",
                    "cursor" if holder["object"] == "list" && holder["results"].is_array() => "start_cursor",
                    usual => usual,
                };
                return Some((Way::Parameter(parameter.into(), position.into()), is_certain || is_token));
            }
        }
        let in_header = signs.text(&[HEADER_POSITION]).is_some();
        let Some(list) = list else {
            return (in_header || (is_certain && items.is_some())).then_some((Way::Unknown, true));
        };
        let count = self.count_in(holder, signs);
        let is_short = match count.pages_after {
            Some(pages) => pages > 0,
            None => !list.is_empty() && count.items_after.is_some_and(|items| items > 0),
        };
        let is_page = is_certain || is_short || self.is_paged(signs);
        let has_ended = signs.has(NEXT_ADDRESS) || NEXT_POSITION.iter().any(|(name, _)| signs.has(&[name]));
        let way = match self.by_cursor(signs, list, (!is_page).then_some(holder)) {
            None if is_certain => {
                Some(self.by_count(signs, list).unwrap_or_else(|| self.after_last(signs, list)))
            }
            None if is_short && !has_ended => {
                let way = self.by_count(signs, list).unwrap_or(Way::Unknown);
                return Some((way, count.is_certain || signs.has(&["totalpages"])));
            }
            None if in_header || signs.has_position() => return Some((Way::Unknown, true)),
            way => way,
        };
        way.map(|way| (way, is_certain))
    }

    /// A position under a name that does not say "next". `record` is the reply, if nothing else in it is about pages.
    fn by_cursor(&self, signs: &Signs, list: &[Value], record: Option<&Value>) -> Option<Way> {
        let names = [("cursor", "cursor"), ("after", "after"), ("endcursor", "after"), ("offset", "offset")];
        names.into_iter().chain([("next", "cursor")]).find_map(|(name, parameter)| {
            let position = signs.text(&[name]).filter(|_| !list.is_empty())?;
            let is_own =
                record.is_some_and(|record| record.get(signs.name(&[name]).unwrap_or(name)).is_some());
            if is_own && !name.ends_with("cursor") && is_for_people(position) {
                return None;
            }
            let is_number = position.parse::<u64>().is_ok();
            let is_echo = self.asked(&[parameter]).is_some_and(|(_, asked)| asked == position);
            let parameter = if name == "next" && is_number { "page" } else { parameter };
            (!is_echo && (name != "offset" || !is_number))
                .then(|| Way::Parameter(parameter.into(), position.into()))
        })
    }

    fn by_count(&self, signs: &Signs, list: &[Value]) -> Option<Way> {
        let by_page = |page: u64| {
            let own = signs.name(&["pagenumber", "pageno"]).unwrap_or("page").to_owned();
            Way::Parameter(self.asked(PAGE).map_or(own, |(name, _)| name), page.saturating_add(1).to_string())
        };
        let by_offset = || {
            let name = self.asked(OFFSET).map(|(name, _)| name).or(signs.name(OFFSET).map(String::from))?;
            Some(Way::Parameter(name, self.offset(signs)?.saturating_add(list.len() as u64).to_string()))
        };
        let first_page = signs.number(PAGES).or(signs.number(&["perpage"])).map(|_| 1);
        self.number(signs).or(first_page).map(by_page).or_else(by_offset)
    }

    fn after_last(&self, signs: &Signs, list: &[Value]) -> Way {
        let parameter = if signs.has(&["lastid"]) { "after" } else { "starting_after" };
        let last =
            list.last().and_then(|item| item.get("id")).filter(|_| self.asked(&["endingbefore"]).is_none());
        last.map_or(Way::Unknown, |id| Way::Parameter(parameter.into(), as_text(id).into_owned()))
    }

    fn is_paged(&self, signs: &Signs) -> bool {
        self.number(signs).is_some() || signs.number(PAGE_SIZE).is_some() || self.offset(signs).is_some()
    }

    fn count_in(&self, holder: &Value, signs: &Signs) -> Count {
        let (own_total, list) = main_list(holder, signs).unwrap_or_default();
        let (page, size, is_paged) = (self.number(signs), signs.number(PAGE_SIZE), self.is_paged(signs));
        let pages_read = page.map(|page| page.saturating_add(u64::from(page == 0 || self.counts_from_zero)));
        let is_first = self.items_before.is_none_or(|items| items == 0);
        // A document has `pages` too.
        let pages = signs.number(PAGES).filter(|_| is_paged || signs.has(&["totalpages"]));
        let is_count =
            |total: &u64| is_paged || !(holder.get("currency").is_some() || is_a_sum(*total, list));
        let certain = signs.number(TOTAL).or(own_total);
        let total = certain.or(signs.number(MAYBE_TOTAL).filter(is_count));
        let by_pages = pages_read.zip(size).map(|(pages, size)| pages.saturating_sub(1).saturating_mul(size));
        let before = self.offset(signs).or(self.items_before.map(|items| items as u64)).or(by_pages);
        let (items, left) = (list.len() as u64, |(all, read): (u64, u64)| all.saturating_sub(read));
        Count {
            items,
            items_after: total.zip(before.map(|before| before.saturating_add(items))).map(left),
            is_certain: certain.is_some(),
            pages_after: pages.zip(pages_read.or(is_first.then_some(1))).map(left),
        }
    }

    fn number(&self, signs: &Signs) -> Option<u64> {
        let as_spring_has_it = signs.number(&["number"]).filter(|_| signs.has(&["totalpages"]));
        signs.number(PAGE).or(as_spring_has_it).or_else(|| self.asked(PAGE)?.1.parse().ok())
    }

    fn offset(&self, signs: &Signs) -> Option<u64> {
        signs.number(OFFSET).or_else(|| self.asked(OFFSET)?.1.parse().ok())
    }

    fn asked(&self, names: &[&str]) -> Option<(String, String)> {
        self.url.query_pairs().into_owned().find(|(name, _)| names.contains(&plain_name(name).as_str()))
    }
}

/// The list that the reply has a total for, as `total_transactions` is for `transactions`, or else its longest.
fn main_list<'a>(holder: &'a Value, signs: &Signs) -> Option<(Option<u64>, &'a [Value])> {
    let with_total = |(at, items): (String, &'a [Value])| {
        let name = plain_name(at.rsplit('/').next().unwrap_or_default());
        let one = name.trim_end_matches('s');
        let (total, count) = (format!("total{name}"), format!("total{one}count"));
        let names = [total, count, format!("{name}count"), format!("{one}count")];
        // A basket counts its pieces, and `total_fees` can be what they cost.
        let total = signs.number(&names.each_ref().map(String::as_str));
        let is_count = |total: &u64| {
            !["", "items"].contains(&name.as_str())
                && holder.get("currency").is_none()
                && (*total == items.len() as u64 || !is_a_sum(*total, items))
        };
        (total.filter(is_count), items)
    };
    let is_longer = |total: &Option<u64>, items: &[Value]| total.is_some_and(|it| it > items.len() as u64);
    lists(holder)
        .into_iter()
        .map(with_total)
        .max_by_key(|(total, items)| (is_longer(total, items), items.len()))
}

/// A date, a time or some words, which no service would give as a position without saying so.
fn is_for_people(text: &str) -> bool {
    let parts: Vec<&str> = text.split(['-', '/', '.', ':', 'T', '+', 'Z']).collect();
    let is_short_number = |part: &&str| part.len() <= 6 && part.bytes().all(|byte| byte.is_ascii_digit());
    text.contains(' ') || (parts.len() > 1 && parts.iter().all(is_short_number))
}

/// Whether the items have a field that adds up to this.
fn is_a_sum(total: u64, list: &[Value]) -> bool {
    let sum = |name: &String| {
        let mut numbers = list.iter().map(|item| countersign_model::value::number::of(&item[name]));
        numbers.try_fold(rust_decimal::Decimal::ZERO, |sum, number| sum.checked_add(number?))
    };
    let names = list.first().and_then(Value::as_object).into_iter().flat_map(|fields| fields.keys());
    names.filter(|name| *name != "id").any(|name| sum(name) == Some(total.into()))
}
