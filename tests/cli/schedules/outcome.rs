//! A standing approval for any outcome that is like today's.

use super::clock::{Clocked, daily, every};
use crate::support::{Server, id, plan};
use countersign_core::runs::{OutcomeWork, Spend};
use countersign_model::outcome::view::{NewRun, OutcomeOf};
use countersign_model::schedule::IfMissed;

#[test]
fn a_firing_within_its_bounds_runs_and_any_other_waits() {
    let (desk, bank) = (Clocked::new(), Server::start(|_, _| 200.into()));
    desk.cli.ok(&["connection", "add", "bank", "http", "--url", &bank.url, "--effect", "payment"]);
    let plan = desk.cli.import(&plan(&[
        "id: due\ntool: table.read\nwith: { path: due.csv }",
        "for_each: steps.due.output.rows\nitem_key: item.id\ntool: http.request\n\
         with: { connection: bank, method: POST, url: \"/pay/{{ item.id }}\", body: { amount: \"{{ item.amount }}\" } }",
    ]));
    desk.cli.write("due.csv", "id,amount\na,20\nb,30\n");
    let of = OutcomeOf::Plan(NewRun { plan: plan.as_str().into(), ..NewRun::default() });
    let today = desk.desk.runs().work_out(&of, Spend::Nothing, &OutcomeWork::default()).unwrap().0;
    let schedule = desk.at("2024-01-01T00:00Z").add(&plan.as_str().into(), &daily(IfMissed::Skip)).unwrap();
    desk.sign("2024-01-01T00:00Z", &schedule, |it| it.choices.bounds = today.summary().bounds);

    desk.cli.write("due.csv", "id,amount\nc,25\nd,24\n");
    desk.tick("2024-01-01T09:00Z");
    assert_eq!(bank.calls(), ["/pay/c", "/pay/d"]);

    desk.cli.write("due.csv", "id,amount\ne,25\nf,26\n");
    desk.tick("2024-01-02T09:00Z");
    let run = desk.cli.latest_run();
    let why = id(&desk.cli.show(&run)["waiting"][0], "message");
    assert!(why.ends_with("It pays 51, and up to 50 was allowed.") && bank.calls().len() == 2, "{why}");
    desk.cli.ok(&["approve", "--run", &run, "--accept-concerns"]);
    desk.cli.ok(&["resume", &run]);
    assert_eq!(bank.calls()[2..], ["/pay/e", "/pay/f"]);

    let sign = ["schedule", "sign", &schedule, "--version", "1", "--until", "2099-12-31", "--runs", "5"];
    desk.cli.write("due.csv", "id,amount\ng,25\n");
    let signed =
        desk.cli.ok(&[&sign[..], &["--like-today", "--accept-concerns", "--max-amount", "80"]].concat());
    assert!(
        signed.to_string().contains("up to 80 in a run; values copied from amount in due.csv"),
        "{signed:#}"
    );
}

#[test]
fn a_firing_sees_the_time_on_its_schedules_own_clocks() {
    let desk = Clocked::new();
    let recurrence = every("every day at 09:00", "Etc/GMT-14", IfMissed::Skip);
    desk.signed("2024-01-01T00:00Z", &desk.logging("{{ now }}"), &recurrence);
    desk.tick("2024-01-01T19:00Z");
    assert!(desk.cli.logged()[0].ends_with("+14:00"), "{:?}", desk.cli.logged());
}
