//! A request that may have happened is sent again only while the service remembers its idempotency key.

use super::*;
use crate::support::{Holdup, Server};

const FORGETFUL: &str = " --key-lifetime 1ms";

fn payment(desk: &Desk, server: &Server, settings: &str) -> String {
    desk.connect(
        "bank",
        &format!("http --url {} --effect payment --honours-idempotency-key{settings}", server.url),
    );
    step("http.request", json!({ "connection": "bank", "method": "POST", "url": "/slow" }))
}

/// Kills a run in the middle of its payment, and gives the plan and the run.
fn killed(desk: &Desk, holdup: &Holdup, settings: &str) -> (String, String) {
    let plan = desk.approved(&plan(&[payment(desk, &holdup.server, settings)]));
    let mut child = desk.spawn(&["run", &plan]);
    holdup.await_call();
    child.kill().unwrap();
    child.wait().unwrap();
    holdup.release();
    (plan, desk.latest_run())
}

#[test]
fn a_resumed_run_sends_it_again_only_in_time() {
    for (settings, exit, calls) in [("", 0, 2), (FORGETFUL, 4, 1)] {
        let (desk, holdup) = (Desk::new(), Holdup::start());
        let (_, run) = killed(&desk, &holdup, settings);
        desk.call(&["resume", &run]).expect(exit);
        assert_eq!(holdup.server.calls().len(), calls);
        if exit == 4 {
            assert_eq!(desk.waits(&run), "outcome_unknown");
            assert_says(
                &desk.show(&run)["waiting"][0]["message"],
                "remembers a request for only 1 millisecond",
            );
            desk.ok(&["settle", &run, "1", "--as", "retry"]);
            assert_eq!(holdup.server.calls().len(), 2);
        }
    }
}

#[test]
fn a_linked_run_knows_how_old_the_key_is() {
    for (settings, exit, calls) in [("", 0, 2), (FORGETFUL, 4, 1)] {
        let (desk, holdup) = (Desk::new(), Holdup::start());
        let (plan, _) = killed(&desk, &holdup, settings);
        desk.approve(&plan, &[]);
        let run = desk.run(&plan, exit);
        assert_eq!(desk.waits(&run), if exit == 4 { "outcome_unknown" } else { "" });
        assert_eq!(holdup.server.calls().len(), calls);
    }
}

#[test]
fn a_retry_waits_past_the_lifetime_only_for_what_provably_did_not_happen() {
    for (first, exit, calls) in [(500, 4, 1), (429, 0, 2)] {
        let desk = Desk::new();
        let server = Server::start(move |_, before| if before == 0 { first } else { 200 }.into());
        desk.perform(&[retried(&payment(&desk, &server, FORGETFUL))], exit);
        assert_eq!(server.calls().len(), calls);
    }
}
