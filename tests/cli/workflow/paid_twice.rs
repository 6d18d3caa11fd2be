//! What another run has paid is not paid again without a person's word.

use super::*;
use crate::tools::helpers::assert_says;
use serde_json::json;

const BILLS: &str = "Invoice,IBAN,Amount\nINV-101,DE89370400440532013000,500\n";
const READ: &str = "id: bills\ntool: table.read\nwith: { path: bills.csv }";

fn paying(body: &str) -> String {
    format!("tool: http.request\nwith: {{ connection: bank, method: POST, url: /pay, body: {body} }}")
}

#[test]
fn what_was_paid_after_the_signature_stops_the_run_and_starts_unticked() {
    let (desk, server) = bank();
    write_due(&desk, [11, 12]);
    desk.write("urgent.csv", "id,amount\n11,11.25\n");
    let weekly = desk.import(&refunds("item_key: item.id"));
    let urgent = desk.import(&refunds("item_key: item.id").replace("due.csv", "urgent.csv"));
    desk.approve(&weekly, &[BIND, ACCEPT]);
    desk.approve(&urgent, &[BIND, ACCEPT]);
    desk.run(&urgent, 0);
    let run = desk.run(&weekly, 4);
    assert_says(&desk.show(&run)["waiting"][0]["message"], "since it was signed. 11 was paid on");
    desk.fails(&["approve", "--run", &run], 3, "concerns");
    desk.ok(&["approve", "--run", &run, ACCEPT]);
    desk.ok(&["resume", &run]);
    assert_eq!(called(&server, "/pay/"), [11, 12]);
}

#[test]
fn a_repeat_that_was_signed_for_goes_ahead() {
    let (desk, server) = bank();
    write_due(&desk, [11]);
    let plan = desk.import(&refunds("item_key: item.id"));
    desk.approve(&plan, &[BIND, ACCEPT, "--runs", "2"]);
    desk.run(&plan, 0);
    desk.run(&plan, 0);
    desk.approve(&plan, &[BIND, ACCEPT, "--include", "1"]);
    desk.run(&plan, 0);
    assert_eq!(called(&server, "/pay/"), [11, 11, 11]);
}

#[test]
fn a_batch_leaves_out_what_was_paid_and_is_not_signed_until_that_is_acknowledged() {
    let (desk, server) = bank();
    write_due(&desk, [11, 12]);
    let plan = desk.import(&refunds("item_key: item.id"));
    desk.approve(&plan, &["--runs", "2"]);
    desk.sign_and_resume(&desk.run(&plan, 4), 0);
    write_due(&desk, [11, 12, 13]);
    let run = desk.run(&plan, 4);
    let rows = desk.ok(&["batch", &run])["tables"][0]["rows"].take();
    assert_eq!(json!([rows[0]["left_out"], rows[2]["left_out"]]), json!([true, false]));
    assert_says(&rows[0]["warning"], "11 was paid on");
    desk.fails(&["approve", "--run", &run], 3, "concerns");
    desk.ok(&["approve", "--run", &run, ACCEPT, "--include", "2"]);
    desk.ok(&["resume", &run]);
    assert_eq!(called(&server, "/pay/"), [11, 12, 12, 13]);
}

#[test]
fn an_invoice_is_known_again_in_a_sum_in_a_list_and_with_another_amount() {
    let body = json!({ "iban": "{{ item.IBAN }}", "amount": "{{ item.Amount }}", "reference": "{{ item.Invoice }}" });
    let each = format!("for_each: steps.bills.output.rows\n{}", paying(&body.to_string()));
    let longer = format!("{BILLS}INV-102,DE89370400440532013000,90\n");
    for (steps, again) in [
        (by_account(""), longer.clone()),
        (vec![READ.into(), paying("{ payments: \"{{ steps.bills.output.rows }}\" }")], longer),
        (vec![READ.into(), each], BILLS.replace(",500", ",510")),
    ] {
        let (desk, _server) = bank();
        desk.write("bills.csv", BILLS);
        let plan = desk.import(&plan(&steps));
        desk.approve(&plan, &[BIND, ACCEPT]);
        desk.run(&plan, 0);
        desk.write("bills.csv", again);
        assert_says(&desk.ok(&["rehearse", &plan])["concerns"][0]["sentence"], "INV-101 was paid on");
        desk.write("bills.csv", BILLS.replace("INV-101", "INV-1010").replace(",500", ",510"));
        assert_eq!(desk.ok(&["rehearse", &plan])["concerns"], json!([]));
    }
}

#[test]
fn a_mark_that_cannot_be_written_is_known_before_anything_is_paid() {
    let (desk, _server) = bank();
    write_due(&desk, [11]);
    let mark = "3. Mark them\n   ```yaml step\n   tool: table.update\n   \
        with: { path: due.csv, rows: \"{{ steps.pay.output.items }}\", key: [id], set: { status: Paid } }\n   ```\n";
    let outcome = desk.ok(&["rehearse", &desk.import(&(refunds("") + mark))]);
    assert_says(&outcome["failures"][0]["message"], "no column called “status”");
}

#[test]
fn a_declined_payment_stays_in_the_inbox_however_many_runs_fail_after_it() {
    let server = Server::start(|path, _| if path.starts_with("/pay") { 402.into() } else { 200.into() });
    let desk = desk_with_bank(&server);
    let declined = desk.run(&desk.approved(&plan(&[paying("{ amount: 5 }")])), 1);
    for month in 0..21 {
        desk.run(&desk.import(&plan(&[format!("tool: file.read\nwith: {{ path: {month}.txt }}")])), 1);
    }
    let inbox = desk.ok(&["inbox"]);
    let listed = column(&inbox, "id");
    assert_eq!((listed.len(), listed[0], listed[21]), (22, declined.as_str(), "failures"));
}

#[test]
fn what_another_run_pays_while_this_one_is_under_way_is_asked_about() {
    let (desk, server) = bank();
    write_due(&desk, [11, 12]);
    desk.write("urgent.csv", "id,amount\n12,12.25\n");
    let first = paying("{ amount: 1 }");
    let each = "for_each: steps.due.output.rows\nitem_key: item.id\ntool: http.request\n\
        with: { connection: bank, method: POST, url: \"/pay/{{ item.id }}\", body: { amount: \"{{ item.amount }}\" } }";
    let weekly =
        desk.import(&plan(&["id: due\ntool: table.read\nwith: { path: due.csv }", &first, "id: look", each]));
    desk.approve(&weekly, &[BIND, ACCEPT]);
    let run = desk.run(&weekly, 4);
    let urgent = desk.import(&refunds("item_key: item.id").replace("due.csv", "urgent.csv"));
    desk.approve(&urgent, &[BIND, ACCEPT]);
    desk.run(&urgent, 0);
    desk.call(&["settle", &run, "look", "--as", "done"]).expect(4);
    assert_says(&desk.show(&run)["waiting"][0]["message"], "another run has paid since this one began");
    desk.ok(&["approve", "--run", &run, BIND, ACCEPT]);
    desk.ok(&["resume", &run]);
    assert_eq!(called(&server, "/pay/"), [12, 11]);
}

#[test]
fn two_runs_at_once_pay_no_item_twice() {
    let (desk, server) = bank();
    write_due(&desk, 11..41);
    let plans = [0, 1].map(|_| desk.import(&refunds("item_key: item.id")));
    plans.iter().for_each(|plan| drop(desk.approve(plan, &[BIND, ACCEPT])));
    plans.map(|plan| desk.spawn(&["run", &plan])).into_iter().for_each(|run| drop(finish(run)));
    let mut paid = called(&server, "/pay/");
    paid.sort_unstable();
    assert_eq!(paid, Vec::from_iter(11..41));
}

#[test]
fn a_mark_that_would_cover_a_failed_payment_is_a_concern() {
    let (desk, _server) = bank();
    desk.write("due.csv", "id,amount,status\n11,11.25,\n");
    let concerns = |on_failure: &str, rows: &str| {
        let mark = format!(
            "3. Mark them\n   ```yaml step\n   tool: table.update\n   \
             with: {{ path: due.csv, rows: \"{{{{ steps.{rows} }}}}\", key: [id], set: {{ status: Paid }} }}\n   ```\n"
        );
        let plan = desk.import(&(refunds(&format!("on_failure: {{ then: {on_failure} }}")) + &mark));
        column(&desk.ok(&["rehearse", &plan])["concerns"], "sentence").join(" ")
    };
    assert_eq!(
        concerns("skip", "due.output.rows"),
        "Step 3 marks the whole list, also a row whose payment fails."
    );
    assert_eq!(concerns("skip", "pay.output.items"), "");
    assert_eq!(concerns("stop", "due.output.rows"), "");
}

/// Pays each account the sum of its bills, and names them.
fn by_account(key: &str) -> Vec<String> {
    let sums = "id: sums\ntool: table.group\n\
        with: { rows: \"{{ steps.bills.output.rows }}\", by: [IBAN], sum: [Amount], keep_rows: true }";
    let all = "{{ item.rows | map(attribute='Invoice') | join(', ') }}";
    let body = json!({ "iban": "{{ item.IBAN }}", "amount": "{{ item.sum_Amount }}", "reference": all });
    vec![
        READ.into(),
        sums.into(),
        format!("for_each: steps.sums.output.rows\n{}{key}", paying(&body.to_string())),
    ]
}

#[test]
fn a_suppliers_new_invoices_are_no_repeat_and_a_doubled_one_in_a_sum_is() {
    let (desk, _server) = bank();
    desk.write("bills.csv", BILLS);
    let plan = desk.import(&plan(&by_account("\nitem_key: item.IBAN")));
    desk.approve(&plan, &[BIND, ACCEPT]);
    desk.run(&plan, 0);
    let next = BILLS.replace("INV-101", "INV-102").replace(",500", ",510");
    desk.write("bills.csv", &next);
    assert_eq!(desk.ok(&["rehearse", &plan])["concerns"], json!([]));
    desk.write("bills.csv", format!("{next}{}\n", next.lines().last().unwrap()));
    assert_says(&desk.ok(&["rehearse", &plan])["concerns"][0]["sentence"], "includes an invoice twice");
}

#[test]
fn a_payment_by_itself_is_not_signed_for_again_until_that_is_acknowledged() {
    let (desk, server) = bank();
    desk.write("bills.csv", BILLS);
    let plan = desk.import(&plan(&[READ.into(), paying("{ payments: \"{{ steps.bills.output.rows }}\" }")]));
    desk.approve(&plan, &["--runs", "2"]);
    desk.sign_and_resume(&desk.run(&plan, 4), 0);
    let run = desk.run(&plan, 4);
    desk.fails(&["approve", "--run", &run], 3, "concerns");
    desk.ok(&["approve", "--run", &run, ACCEPT]);
    desk.ok(&["resume", &run]);
    assert_eq!(server.calls().iter().filter(|it| *it == "/pay").count(), 2);
}

#[test]
fn a_signed_batch_asks_about_what_was_paid_to_its_account_or_changed_in_its_file_while_it_waited() {
    let each = |more: &str| {
        let body = format!("{{ iban: \"{{{{ item.IBAN }}}}\", amount: \"{{{{ item.Amount }}}}\"{more} }}");
        plan(&[READ.into(), format!("for_each: steps.bills.output.rows\n{}", paying(&body))])
    };
    for (is_paid, reason) in [(true, "repeat"), (false, "file_changed")] {
        let (desk, _server) = bank();
        desk.write("bills.csv", BILLS);
        let run = desk.run(&desk.approved(&each("")), 4);
        desk.ok(&["approve", "--run", &run]);
        if is_paid {
            desk.write("other.csv", "IBAN,Amount\nDE89370400440532013000,500\n");
            desk.sign_and_resume(
                &desk.run(&desk.approved(&each(", urgent: true").replace("bills.csv", "other.csv")), 4),
                0,
            );
        } else {
            desk.write("bills.csv", BILLS.replace("DE89370400440532013000", "DE02120300000000202051"));
        }
        desk.call(&["resume", &run]).expect(4);
        assert_eq!(desk.waits(&run), reason);
    }
}
