//! Telling a password, key or token from other text: by the name that it stands under, or by its shape.

use regex::Regex;
use std::ops::Range;
use std::sync::LazyLock;

/// What stands in for one.
pub const HIDDEN: &str = "[secret]";

/// How sure a field's name makes it that its value is a credential.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Naming {
    Sure,
    /// Ids go by such names too.
    Likely,
}

const SURE_ENDINGS: &str = "password passwd passphrase apikey apitoken apisecret accesstoken refreshtoken idtoken \
    authtoken bearertoken sessiontoken securitytoken privatetoken clientsecret appsecret secretkey privatekey \
    secretaccesskey signingsecret webhooksecret subscriptionkey";
const LIKELY_ENDINGS: &str = "token secret credential credentials authorization cookie jwt accesskey authkey sessionkey signingkey encryptionkey";
/// A token with one of these in its name marks a place in a list, or a request.
const BOOKMARKS: &str = "page next prev cursor continuation pagination sync delta skip resume idempotency";
/// What services call the token of a sign-in. With another word before it, it is some other session's id.
const SESSIONS: &str = "sessionid sessid jsessionid phpsessid aspnetsessionid authsessionid loginsessionid \
    usersessionid apisessionid xsessionid authticket loginticket sessionticket";
/// Beside one of these, a session is a customer's purchase.
const PURCHASES: [&str; 2] = ["checkout", "amount"];
const SIGNING_IN_ENDINGS: &str =
    "auth authentication authticket loginticket sessionticket accessticket ssoticket";
/// In a header, since an address also takes these to look something up.
const SIGNING_IN_HEADERS: &str = "ticket session sessionid sessid";

/// The forms that well-known issuers give their keys.
const SHAPES: &str = r"(?x-u)
    \b(?: [sr]k_(?:live|test)_[A-Za-z0-9]{10,} | whsec_[A-Za-z0-9+/]{16,} | sk-[\w-]*[A-Za-z0-9]{16}[\w-]*
        | gh[pousr]_[A-Za-z0-9]{30,} | github_pat_\w{30,} | glpat-[\w-]{20,} | xox[abprs]-\d[\w-]{10,}
        | AKIA[A-Z0-9]{16}\b | AIza[\w-]{35} | ya29\.[\w.-]{20,} | SG\.[\w-]{16,}\.[\w-]{16,}
        | npm_[A-Za-z0-9]{36} | hf_[A-Za-z0-9]{30,} | shp(?:at|ss)_[a-f0-9]{32}
        | eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{8,} | hooks\.slack\.com/services/T\w+/B\w+/\w{16,} )
    | -----BEGIN[A-Z\x20]*PRIVATE\x20KEY-----[\w\s+/=\\:,]{32,}";
/// After a scheme's name, or between the user and the host of an address.
const IN_PLACE: &str = r"(?-u:\b(?:[Bb]earer|Basic) ([\w.~+/-]{8,}=*))|://[^\s/:@]*:([^\s/@]+)@";
/// The end of a name, and its value as JSON, a form, XML or a line of settings writes it.
const NAMED: &str = r#"(?x)
    ((?i-u:password|passwd|passphrase|secret|token|key|jwt|sess(?:ion)?[_-]?id|(?:auth|login|session)[_-]?ticket))
    (?:\x20[\w:]+="[^"<>]*")* (?<quote>["']?) [\x20\t]* (?<between>[:=>]) [\x20\t]*
    (?: "((?:[^"\\\n]|\\.)+)" | '([^'\n]+)' | ([^\s"'`&<>,;{}\[\]\\]+) )"#;

/// Options that take a password: a long one, curl's, and the short ones of programs where they mean that.
const IN_OPTIONS: &str = r#"(?x)
    (?: \s--(?:password|passwd|pass|passphrase|token|api-key|client-secret|secret)\s+
      | \b(?:curl|wget|http)\b[^|;&\n]*?\s(?:-[a-zA-Z]*[uUa]\s*|--(?:proxy-)?user[\s=]+)["']?[^\s:"'/]*:
      | \b(?:mysql|mariadb)[\w-]*\s(?:[^|;&\n]*?\s)?-p
      | \b(?:sshpass|login|mongo\w*)\s(?:[^|;&\n]*?\s)?-p\s*
      | \b(?:sqlcmd|bcp|zip|unzip)\s(?:[^|;&\n]*?\s)?-P\s*
      | \bredis-cli\s(?:[^|;&\n]*?\s)?-a\s+ )
    (?: "([^"\n]+)" | '([^'\n]+)' | ([^\s"'/-][^\s"']*) )"#;

const SHORTEST_MATCH: usize = 10;

static PATTERNS: LazyLock<Option<[Regex; 3]>> =
    LazyLock::new(|| Some([Regex::new(SHAPES).ok()?, Regex::new(IN_PLACE).ok()?, Regex::new(NAMED).ok()?]));

/// `nextpagetoken` for `nextPageToken` and `next_page_token`.
pub fn plain_name(name: &str) -> String {
    name.chars().filter(char::is_ascii_alphanumeric).collect::<String>().to_lowercase()
}

pub fn names_session(name: &str) -> bool {
    let name = plain_name(name);
    SESSIONS.split(' ').any(|it| it == name)
}

/// Whether a name or a text shows that the session beside it is no sign-in.
pub fn is_about_purchase(text: &str) -> bool {
    let text = text.to_lowercase();
    PURCHASES.iter().any(|word| text.contains(word))
}

/// Whether a request signs in with what it sends under this name, in a header or else in its address.
pub fn signs_in(name: &str, is_header: bool) -> bool {
    let short = plain_name(name);
    let ends_in = |endings: &str| endings.split(' ').any(|ending| short.ends_with(ending));
    let is_ordinary = is_about_purchase(name) || ["support", "helpdesk"].iter().any(|it| short.contains(it));
    naming(name).is_some()
        || ends_in(SIGNING_IN_ENDINGS)
        || is_header && !is_ordinary && ends_in(SIGNING_IN_HEADERS)
}

pub fn naming(name: &str) -> Option<Naming> {
    let name = plain_name(name);
    let ends_in = |endings: &str| endings.split(' ').any(|ending| name.ends_with(ending));
    if ends_in(SURE_ENDINGS) {
        return Some(Naming::Sure);
    }
    (ends_in(LIKELY_ENDINGS) && !BOOKMARKS.split(' ').any(|it| name.contains(it))).then_some(Naming::Likely)
}

/// Whether the text is unlikely to occur by chance. A word or a short number is not.
pub fn is_distinctive(text: &str) -> bool {
    let shortest = match text {
        _ if text.chars().all(char::is_alphabetic) => 16,
        _ if text.bytes().all(|byte| byte.is_ascii_digit()) => 12,
        _ => 8,
    };
    text.chars().count() >= shortest
}

/// Whether a service that gives this value under this name has issued a credential.
pub fn is_issued(name: &str, value: &str) -> bool {
    let says_nothing = value.chars().all(|it| "*•x ".contains(it))
        || ["true", "false", "null", "none", "yes", "no"].iter().any(|it| value.eq_ignore_ascii_case(it));
    match naming(name) {
        Some(Naming::Sure) => !says_nothing,
        Some(Naming::Likely) if name.to_lowercase().ends_with("cookie") => !value.is_empty(),
        Some(Naming::Likely) => is_distinctive(value) && !value.contains(' ') && !value.contains("://"),
        // Stripe's checkout sessions start so, whatever a shop calls them.
        None => {
            names_session(name)
                && !value.starts_with("cs_")
                && (looks_made_up(value) || value.len() >= 16 && !value.contains(' '))
        }
    }
}

/// Why a piece of text may be a credential.
enum Sign<'a> {
    Shape,
    Place,
    /// `is_data` says that it is quoted, or stands in a form or an element, so that it is no sentence.
    Name {
        name: &'a str,
        is_data: bool,
        is_in_address: bool,
    },
}

fn candidates(text: &str) -> Vec<(Range<usize>, Sign<'_>)> {
    let Some([shapes, in_place, named]) = PATTERNS.as_ref().filter(|_| text.len() >= SHORTEST_MATCH) else {
        return Vec::new();
    };
    let mut found: Vec<_> = shapes.find_iter(text).map(|it| (it.range(), Sign::Shape)).collect();
    let placed = in_place.captures_iter(text).filter_map(|it| it.get(1).or(it.get(2)));
    found.extend(placed.map(|it| (it.range(), Sign::Place)));
    found.extend(named.captures_iter(text).filter_map(|it| {
        let (ending, quoted) = (it.get(1)?, it.get(4).or(it.get(5)));
        let before = text[..ending.start()]
            .trim_end_matches(|it: char| it.is_ascii_alphanumeric() || "_-".contains(it));
        let sign = Sign::Name {
            name: &text[before.len()..ending.end()],
            is_data: quoted.is_some() || !it["quote"].is_empty() || &it["between"] != ":",
            is_in_address: before.ends_with(['?', '&']),
        };
        Some((quoted.or(it.get(6))?.range(), sign))
    }));
    found
}

/// Letters and digits together, as a word or a phrase does not have them.
fn looks_made_up(value: &str) -> bool {
    let is_scrambled = value.len() >= 16
        && value.chars().skip(1).filter(char::is_ascii_uppercase).count() >= 5
        && value.contains(|it: char| it.is_ascii_lowercase());
    value.len() >= 8
        && !value.contains(char::is_whitespace)
        && value.contains(char::is_alphabetic)
        && (is_scrambled || value.contains(|it: char| it.is_ascii_digit()))
}

fn around<'a>(text: &'a str, range: &Range<usize>) -> &'a str {
    const NEAR: usize = 200;
    &text[text.floor_char_boundary(range.start.saturating_sub(NEAR))
        ..text.floor_char_boundary(range.end + NEAR)]
}

/// Where a service's reply holds credentials.
pub fn in_reply(text: &str) -> Vec<Range<usize>> {
    let holds = |(range, sign): &(Range<usize>, Sign)| {
        let value = &text[range.clone()];
        match sign {
            Sign::Shape => true,
            Sign::Place => looks_made_up(value) || text[range.end..].starts_with('@'),
            Sign::Name { name, .. } if names_session(name) && is_about_purchase(around(text, range)) => false,
            Sign::Name { name, is_data, .. } => is_issued(name, value) && (*is_data || looks_made_up(value)),
        }
    };
    candidates(text).into_iter().filter(holds).map(|(range, _)| range).collect()
}

/// Where a command line holds credentials.
pub fn in_command(text: &str) -> Vec<Range<usize>> {
    static OPTIONS: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(IN_OPTIONS).ok());
    let values = OPTIONS.iter().flat_map(|options| options.captures_iter(text));
    let values = values.filter_map(|it| it.get(1).or(it.get(2)).or(it.get(3)));
    values.filter(|it| !it.as_str().starts_with('$')).map(|it| it.range()).chain(in_reply(text)).collect()
}

/// Whether it only marks where a credential would go, or says where to get one.
pub fn is_placeholder(value: &str) -> bool {
    const PARTS: &str = "{{ {% ${ ... … xxxx **** your changeme placeholder redacted env. environ";
    let lower = value.to_lowercase();
    value.starts_with(['$', '%', '<', '[', '{', '/', '‹'])
        || PARTS.split(' ').any(|part| lower.contains(part))
        || lower.trim_end_matches(|it: char| it.is_ascii_digit()) == "password"
}

/// Whether a value that a plan writes under this name is a credential. `is_sent` is for a web request's.
pub fn is_written_under(name: &str, value: &str, is_sent: bool) -> bool {
    naming(name) == Some(Naming::Sure)
        && !is_placeholder(value)
        && (looks_made_up(value) || (is_sent && value.len() >= 4 && !value.contains(' ')))
}

/// Whether a header that a plan writes holds a credential.
pub fn is_in_header(name: &str, value: &str) -> bool {
    let last_word = value.rsplit(' ').next().unwrap_or_default();
    (naming(name).is_some() && !is_placeholder(value) && !is_placeholder(last_word) && last_word.len() >= 4)
        || in_plan(value).is_some()
}

/// Where a plan's text first holds a credential. It is stricter than [`in_reply`], since it stops the plan.
pub fn in_plan(text: &str) -> Option<usize> {
    let holds = |(range, sign): &(Range<usize>, Sign)| {
        let value = &text[range.clone()];
        let is_real = looks_made_up(value) && !is_placeholder(value) && !value.contains(['(', '[']);
        match sign {
            Sign::Shape => !value.to_lowercase().contains("xxxx"),
            Sign::Place => is_real && (value.len() >= 16 || text[range.end..].starts_with('@')),
            Sign::Name { name, is_in_address, .. } => match naming(name) {
                Some(Naming::Sure) => is_real,
                Some(Naming::Likely) => is_real && *is_in_address && value.len() >= 16,
                None => false,
            },
        }
    };
    candidates(text).into_iter().filter(holds).map(|(range, _)| range.start).min()
}
