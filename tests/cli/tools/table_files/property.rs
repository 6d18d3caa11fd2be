//! A generated table, saved in each of the ways that people save one, gives the same totals or a refusal.

use super::book::Book;
use super::read_all;
use crate::support::Desk;
use fastrand::Rng;
use serde_json::{Value, json};

struct Payment {
    name: &'static str,
    day: u32,
    cents: i64,
}

fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

fn payments(rng: &mut Rng) -> Vec<Payment> {
    let names = ["Ann", "Zoë Müller", "Lee, Bo", "Total", "Total Energies", "Payee", "5\" pipe"];
    let payment = |_| {
        let most = pick(rng, &[99, 9_999, 99_999_999]);
        Payment { name: pick(rng, &names), day: rng.u32(1..=30), cents: rng.i64(-most / 4..=most) }
    };
    (0..8).map(payment).collect()
}

/// With `#` for the digits.
fn amount(cents: i64, [group, mark, positive, negative]: [&str; 4]) -> String {
    let whole = (cents.abs() / 100).to_string();
    let groups: Vec<&str> = whole.as_bytes().rchunks(3).rev().map(|it| str::from_utf8(it).unwrap()).collect();
    let digits = format!("{}{mark}{:02}", groups.join(group), cents.abs() % 100);
    if cents < 0 { negative } else { positive }.replace('#', &digits)
}

/// The lines, with what people put around and between them.
fn lines(
    rng: &mut Rng,
    payments: &[Payment],
    day: &dyn Fn(u32) -> String,
    amount: &dyn Fn(i64) -> String,
) -> Vec<Vec<String>> {
    let cells = |line: &str| line.split('|').map(String::from).collect::<Vec<_>>();
    let above: &[&str] = pick(
        rng,
        &[&[][..], &["Payments, November", ""], &["Account:|Main", "Balance:|12", ""], &["Report"]],
    );
    let header: &[&str] = pick(
        rng,
        &[
            &["Day|Payee|Amount"][..],
            &["Day|Payee|Amount", "||EUR"],
            &["|Payee|Amount"],
            &["Day|Payee|Amount"],
            &[],
        ],
    );
    let mut lines: Vec<Vec<String>> = above.iter().chain(header).map(|line| cells(line)).collect();
    let total = |label: &str, rows: &[Payment]| {
        cells(&format!("{label}|{}", amount(rows.iter().map(|it| it.cents).sum())))
    };
    let (subtotal, between) =
        (pick(rng, &[None, Some("Subtotal|"), Some("|Zwischensumme"), Some("|")]), rng.u8(..4));
    for group in payments.chunks(rng.usize(2..=8)) {
        lines.extend(group.iter().map(|it| vec![day(it.day), it.name.into(), amount(it.cents)]));
        lines.extend(subtotal.map(|label| total(label, group)));
        lines.extend((between == 0).then(Vec::new));
        lines.extend(header.first().filter(|_| between == 1).map(|line| cells(line)));
    }
    lines.extend(
        pick(rng, &[None, Some("Total|"), Some("|Summe:"), Some("Jumlah|")])
            .map(|label| total(label, payments)),
    );
    lines.extend(pick(rng, &[&[][..], &["", "Printed by Ann"]]).iter().map(|line| cells(line)));
    lines
}

fn as_csv(rng: &mut Rng, payments: &[Payment]) -> Vec<u8> {
    let styles = [
        ["", ".", "#", "-#"],
        [",", ".", "$#", "($#)"],
        [".", ",", "# €", "-# €"],
        [" ", ",", "#", "#-"],
        ["'", ".", "CHF #", "CHF -#"],
    ];
    let (style, date) =
        (pick(rng, &styles), pick(rng, &["2026-11-#", "#.11.2026", "11/#/2026", "#/11/2026", "# Nov 2026"]));
    let lines =
        lines(rng, payments, &|day| date.replace('#', &format!("{day:02}")), &|cents| amount(cents, style));
    let (separator, end, quotes_all) =
        (pick(rng, &[",", ";", "\t", "|"]), pick(rng, &["\n", "\r\n", "\r"]), rng.bool());
    let cell = |text: &String| match quotes_all || text.contains(separator) || text.contains('"') {
        true => format!("\"{}\"", text.replace('"', "\"\"")),
        false => text.clone(),
    };
    let text: String =
        lines.iter().map(|line| line.iter().map(cell).collect::<Vec<_>>().join(separator) + end).collect();
    match rng.u8(..5) {
        0 => format!("\u{feff}{text}").into(),
        1 => format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        2 => text.chars().map(|c| u8::try_from(c).unwrap_or(0x80)).collect(),
        3 => format!("```csv{end}{text}```{end}").into(),
        _ => text.into(),
    }
}

fn as_workbook(rng: &mut Rng, payments: &[Payment]) -> Vec<u8> {
    const LAST_OF_OCTOBER: u32 = 46_326;
    let style = pick(
        rng,
        &[["", ".", "#", "-#"], ["", ".", "#@1", "-#@1"], ["", ".", "#@4", "-#@4"], [",", ".", "'#", "'-#"]],
    );
    let lines =
        lines(rng, payments, &|day| format!("{}@3", LAST_OF_OCTOBER + day), &|cents| amount(cents, style));
    Book::of(&lines.iter().map(|line| line.join(";")).collect::<Vec<_>>().join("|")).bytes()
}

fn payment(row: &Value) -> (String, String, i64) {
    let cells: Vec<&Value> = row.as_object().unwrap().values().collect();
    let cents = (cells[2].as_f64().unwrap_or(f64::MAX) * 100.0).round() as i64;
    (cells[0].as_str().unwrap_or_default().into(), cells[1].as_str().unwrap_or_default().into(), cents)
}

#[test]
fn a_table_saved_in_any_usual_way_gives_the_same_rows_or_a_refusal() {
    let seed = std::env::var("SEED").map_or(1, |seed| seed.parse().unwrap());
    let (mut rng, mut files, mut expected) = (Rng::with_seed(seed), Vec::new(), Vec::new());
    for _ in 0..25 {
        let payments = payments(&mut rng);
        for save in [as_csv, as_csv, as_csv, as_csv, as_csv, as_workbook] {
            files.push((save(&mut rng, &payments), json!({})));
            expected.push(
                payments
                    .iter()
                    .map(|it| (format!("2026-11-{:02}", it.day), it.name.to_string(), it.cents))
                    .collect::<Vec<_>>(),
            );
        }
    }
    let mut read = 0;
    for ((step, (file, _)), expected) in read_all(&Desk::new(), &files).iter().zip(&files).zip(expected) {
        let file = String::from_utf8_lossy(file).replace('\r', "\n");
        if let Some(rows) = step["output"]["rows"].as_array() {
            assert_eq!(rows.iter().map(payment).collect::<Vec<_>>(), expected, "seed {seed}:\n{file}");
            read += 1;
        } else {
            // Only a table without a header, or with no day after the 12th, leaves something open.
            let (message, is_open) = (super::table(step), expected.iter().all(|(day, ..)| &day[8..] <= "12"));
            assert!(
                message.contains(", line ") && (is_open || !file.replace(['\0', '"'], "").contains("Amount")),
                "seed {seed}: {message}\n{file}"
            );
        }
    }
    assert!(read > files.len() / 2, "only {read} were read");
}
