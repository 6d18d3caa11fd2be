//! Planning with no model.

use super::{answer, exported};
use crate::support::*;

#[test]
fn an_example_is_matched_its_input_is_asked_for_and_the_answer_is_kept() {
    let desk = Desk::new();
    desk.write(
        "price-list/draft-2027-01.csv",
        include_str!("../../../examples/price-list/files/price-list/draft-2026-11.csv"),
    );
    desk.write("price-list/prices.csv", "old");
    let asking =
        desk.call(&["plan", "new", "Publish the new price list", "--constraints", "No rounding"]).expect(4);
    assert_eq!(column(&desk.ok(&["questions"])[0]["questions"], "id"), ["month"]);

    let planned = answer(&desk, &asking, &["month=2027-01"]).expect(0);
    let (plan, text) = (id(&planned, "plan"), exported(&desk, &planned));
    assert!(text.contains("2027-01") && text.contains("No rounding"), "{text}");
    assert_eq!(desk.ok(&["questions", "--plan", &plan])[0]["answers"]["month"], "2027-01");
    desk.fails(&["run", &plan], 3, "approval_missing");
    assert_eq!(desk.read("price-list/prices.csv").unwrap(), "old");

    let asked = desk.ok(&["plan", "ask", &plan, "Which step reads the draft?"]);
    assert!(column(&asked["steps"], "id").contains(&"draft"), "{asked:#}");
    desk.fails(&["plan", "revise", &plan, "--feedback", "Shorter"], 2, "no_model");
    desk.ok(&["verify"]);
}

#[test]
fn a_persons_own_plans_are_recipes_and_nothing_is_made_up() {
    let desk = Desk::new();
    for site in ["north", "south"] {
        desk.import(&plan(&[log(site)]).replace("Test plan", &format!("Water the {site} greenhouse")));
    }
    let asking = desk.call(&["plan", "new", "Water the greenhouse"]).expect(4);
    let planned = answer(&desk, &asking, &["recipe=Water the north greenhouse"]).expect(0);
    let text = exported(&desk, &planned);
    assert!(text.contains("file.append") && text.contains("north") && !text.contains("south"), "{text}");

    desk.fails(&["plan", "new", "Negotiate a lease on the moon"], 2, "no_recipe");
    desk.fails(&["plan", "new", " "], 2, "no_goal");
    desk.fails(&["plan", "new", &"long ".repeat(5_000)], 2, "long_goal");
    desk.fails(&["plan", "new", "Water it", "--depth", "4"], 2, "planner_options");

    let asking = desk.call(&["plan", "new", "Publish the price list"]).expect(4);
    assert_eq!(desk.ok(&["plan", "cancel", &id(&asking, "planning")])["state"], "cancelled");
    assert_eq!(desk.ok(&["questions"]).as_array().unwrap().len(), 0);
}

#[test]
fn advice_needs_no_setup() {
    let advice = Desk::bare().ok(&["plan", "advise", "Refund each of the 400 customers"]);
    assert_eq!(advice["fit"], "workflow");
    assert_eq!(column(&advice["reasons"], "factor"), ["hard_to_undo", "large", "independent_parts"]);
}
