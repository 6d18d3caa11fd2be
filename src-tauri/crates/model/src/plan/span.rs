use serde::{Deserialize, Serialize};
use specta::Type;
use std::{fmt, str::FromStr, time::Duration};

const UNITS: [(u64, &str, &str); 5] = [
    (86_400_000, "d", "day"),
    (3_600_000, "h", "hour"),
    (60_000, "m", "minute"),
    (1_000, "s", "second"),
    (1, "ms", "millisecond"),
];
const LONGEST_MS: u64 = 3_660 * 86_400_000;

/// A length of time, written like `30s` or `1h30m` and stored as milliseconds.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, Type)]
#[serde(transparent)]
pub struct Span(#[specta(type = specta_typescript::Number)] u64);

impl Span {
    pub const fn from_millis(millis: u64) -> Self {
        Self(millis)
    }

    pub const fn from_secs(secs: u64) -> Self {
        Self(secs.saturating_mul(1000))
    }

    pub const fn millis(self) -> u64 {
        self.0
    }

    pub const fn duration(self) -> Duration {
        Duration::from_millis(self.0)
    }

    /// The span for a sentence: "1 hour 30 minutes".
    pub fn in_words(self) -> String {
        let words: Vec<String> = self
            .parts()
            .map(|(count, _, word)| format!("{count} {word}{}", if count == 1 { "" } else { "s" }))
            .collect();
        if words.is_empty() { "no time".into() } else { words.join(" ") }
    }

    /// Why a number in such a text, as in `1,500s`, is not taken as it stands.
    pub(crate) fn doubt(text: &str) -> Option<String> {
        text.split(|c: char| !c.is_ascii_digit() && c != '.' && c != ',')
            .find_map(crate::value::number::doubt)
    }

    fn parts(self) -> impl Iterator<Item = (u64, &'static str, &'static str)> {
        let mut rest = self.0;
        UNITS.into_iter().filter_map(move |(size, short, word)| {
            let count = rest / size;
            rest %= size;
            (count > 0).then_some((count, short, word))
        })
    }
}

impl From<Duration> for Span {
    fn from(duration: Duration) -> Self {
        Self(u64::try_from(duration.as_millis()).unwrap_or(u64::MAX))
    }
}

impl FromStr for Span {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        Self::doubt(text).map_or(Ok(()), Err)?;
        let days_are_24_hours = jiff::SpanRelativeTo::days_are_24_hours();
        text.trim()
            .to_lowercase()
            .parse::<jiff::Span>()
            .and_then(|span| span.to_duration(days_are_24_hours))
            .ok()
            .and_then(|duration| u64::try_from(duration.as_millis()).ok())
            .filter(|millis| *millis <= LONGEST_MS)
            .map(Self)
            .ok_or_else(|| {
                format!("“{text}” is not a length of time up to ten years, such as 30s, 10m, 24h or 7d")
            })
    }
}

impl fmt::Display for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.0 == 0 {
            return f.write_str("0s");
        }
        self.parts().try_for_each(|(count, short, _)| write!(f, "{count}{short}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_the_usual_spellings_and_writes_one() {
        for (written, short) in
            [("90s", "1m30s"), ("10 minutes", "10m"), ("24H", "1d"), ("1.5s", "1s500ms"), ("0s", "0s")]
        {
            let span: Span = written.parse().unwrap();
            assert_eq!(span.to_string(), short);
            assert_eq!(short.parse(), Ok(span));
        }
    }

    #[test]
    fn refuses_what_is_no_length_of_time() {
        for written in ["30", "-5s", "soon", "", "9999d"] {
            assert!(written.parse::<Span>().is_err(), "{written}");
        }
    }
}
