//! Random edits, signatures, withdrawals, clock changes and runs across three data folders,
//! against a model small enough to be plainly right: no effect without a valid approval.

use super::{CLOCK_SHIFT_MS, desk_with_movable_clock};
use crate::api::Desk;
use crate::authority::people::Signer;
use crate::features::letters::RemoteAnswer;
use crate::features::remote_approval::{RemoteDecision, Sending};
use crate::features::team::Admission;
use crate::runs::{Choices, StartOptions};
use countersign_model::digest::sha256;
use countersign_model::id::ApprovalId;
use countersign_model::plan::Span;
use countersign_model::policy::Role;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};
use std::cell::Cell;
use std::collections::BTreeSet;
use std::{env, fs};
use tempfile::TempDir;

/// Any text in this variable gives other stories. `scripts/gate-model` sets it.
const SEED: &str = "GATE_MODEL_SEED";
/// Clocks move in steps of 25 minutes and approvals last 60, so a slow test never lands on the edge.
const TICK_MS: i64 = 25 * 60_000;
const LASTS_TICKS: i64 = 3;

#[derive(Debug, Clone, Copy)]
enum Move {
    Edit {
        material: bool,
    },
    /// 0 is the author, who may not approve.
    Sign(usize),
    Withdraw,
    Clock(i64),
    Start,
    /// Drives the oldest run that was started, which is when its effect is due.
    Drive,
}

struct Modelled {
    id: ApprovalId,
    signers: BTreeSet<usize>,
    text: u32,
    ends: i64,
    /// The latest time at which a start was refused since. What was found expired stays so.
    refused_at: i64,
    spent: bool,
    withdrawn: bool,
}

impl Modelled {
    fn stands(&self, text: u32, now: i64) -> bool {
        !self.withdrawn && self.text == text && now.max(self.refused_at) < self.ends
    }
}

fn three_people(root: &TempDir) -> Vec<(Desk, Signer)> {
    let people: Vec<_> = (0..3)
        .map(|number| {
            let desk = desk_with_movable_clock(&root.path().join(format!("home{number}")));
            let signer = desk.init(&format!("Person {number}"), "words", &root.path().join("work")).unwrap();
            (desk, signer)
        })
        .collect();
    let ((first, admin), file) = (&people[0], root.path().join("file.countersign"));
    for rule in [
        "All plans need two people",
        "Nobody approves a version that they wrote",
        "All approvals last at most an hour",
    ] {
        first.people().change_policy(admin, None, Some(rule)).unwrap();
    }
    for (desk, signer) in &people[1..] {
        let code = desk.people().team().unwrap().unwrap().own_code;
        let admission = Admission { code, role: Role::Approver, groups: Vec::new(), person: None };
        first
            .people()
            .admit(admin, &desk.people().write_card(signer, Some(&file)).unwrap(), &admission)
            .unwrap();
        desk.people()
            .join(
                signer,
                &first.people().export_team(admin, Some(&file)).unwrap(),
                &first.people().team().unwrap().unwrap().code,
            )
            .unwrap();
    }
    people
}

/// Gives the number of effects.
fn play(root: &TempDir, people: &[(Desk, Signer)], case: u32, moves: &[Move]) -> usize {
    let ((desk, author), file) = (&people[0], root.path().join("file.countersign"));
    let save = |plan: Option<&str>, title: u32, text: u32| {
        let step = format!("   tool: file.append\n   with: {{ path: {case}.txt, content: \"{text}\\n\" }}");
        let markdown = format!(
            "# Plan: Case {case}, title {title}\n\n## Steps\n1. Add a line\n   ```yaml step\n{step}\n   ```\n"
        );
        desk.import_plan(plan, "plan.md", markdown.as_bytes()).unwrap()
    };
    let (plan, choices) =
        (save(None, 0, 0).plan, Choices { expires_in: Span::from_secs(86_400), ..Choices::default() });
    let (mut version, mut text, mut now, mut approvals) = (1, 0, 0, Vec::<Modelled>::new());
    let (mut started, mut expected) = (None, String::new());
    CLOCK_SHIFT_MS.set(0);
    for (turn, step) in (1..).zip(moves) {
        match *step {
            Move::Edit { material } => {
                text = if material { turn } else { text };
                version = save(Some(&plan), turn, text).version;
            }
            Move::Sign(0) => assert_eq!(
                desk.approve(author, &plan, version, &choices, None).unwrap_err().code,
                "own_version"
            ),
            Move::Sign(who) => {
                let ((other, signer), sending) =
                    (&people[who], Sending { file: Some(file.clone()), ..Sending::default() });
                let request = desk
                    .remote_approval()
                    .send(author, &plan, version, &choices, None, &sending)
                    .unwrap()
                    .request;
                other.remote_approval().open_file(&file, None).unwrap();
                let decision = RemoteDecision {
                    answer: RemoteAnswer::Approve,
                    note: String::new(),
                    comments: Vec::new(),
                };
                let outcome = other
                    .remote_approval()
                    .decide(signer, &request, &decision, Some(&file))
                    .and_then(|file| desk.remote_approval().open_file(&file, None));
                match approvals.iter_mut().rfind(|it| it.signers.len() == 1 && it.stands(text, now)) {
                    Some(pending) => {
                        let is_new = pending.signers.insert(who);
                        assert_eq!(outcome.is_ok(), is_new, "turn {turn}: {outcome:?}");
                        pending.ends =
                            if is_new { pending.ends.min(now + LASTS_TICKS) } else { pending.ends };
                    }
                    None => {
                        outcome.unwrap();
                        let id = desk.approvals().of_plan(&plan).unwrap().remove(0).approval;
                        approvals.push(Modelled {
                            id,
                            signers: [who].into(),
                            text,
                            ends: now + LASTS_TICKS,
                            refused_at: i64::MIN,
                            spent: false,
                            withdrawn: false,
                        });
                    }
                }
            }
            Move::Withdraw => approvals.last_mut().into_iter().for_each(|it| {
                desk.approvals().revoke(&it.id).unwrap();
                it.withdrawn = true;
            }),
            Move::Clock(ticks) => {
                now += ticks;
                CLOCK_SHIFT_MS.set(now * TICK_MS);
            }
            Move::Start if started.is_none() => {
                let usable = approvals
                    .iter()
                    .rposition(|it| it.signers.len() == 2 && !it.spent && it.stands(text, now));
                let run = desk.start(&plan, &StartOptions::default());
                assert_eq!(run.is_ok(), usable.is_some(), "turn {turn}: {:?}", run.as_ref().err());
                if run.is_err() {
                    approvals.iter_mut().for_each(|it| it.refused_at = it.refused_at.max(now));
                }
                usable.into_iter().for_each(|at| approvals[at].spent = true);
                started = run.ok().zip(usable);
            }
            Move::Start => {}
            Move::Drive => {
                if let Some((run, at)) = started.take() {
                    run.drive(drop).unwrap();
                    expected.extend(approvals[at].stands(text, now).then(|| format!("{text}\n")));
                }
            }
        }
        let written = fs::read_to_string(root.path().join(format!("work/{case}.txt"))).unwrap_or_default();
        assert_eq!(written, expected, "after turn {turn}");
    }
    expected.lines().count()
}

fn seeded() -> TestRng {
    let Ok(seed) = env::var(SEED) else { return TestRng::deterministic_rng(RngAlgorithm::ChaCha) };
    TestRng::from_seed(RngAlgorithm::ChaCha, &hex::decode(sha256(&[seed.as_bytes()])).unwrap())
}

#[test]
fn no_effect_without_a_valid_approval() {
    let root = TempDir::new().unwrap();
    let (people, cases, effects) = (three_people(&root), Cell::new(0), Cell::new(0));
    let noise = prop_oneof![
        any::<bool>().prop_map(|material| Move::Edit { material }),
        (0..3usize).prop_map(Move::Sign),
        Just(Move::Withdraw),
        (-2..5i64).prop_map(Move::Clock),
        Just(Move::Start),
    ];
    // The moves of a proper run, each of which may be left out or have any other put before it.
    let disturbed = [Move::Sign(1), Move::Sign(2), Move::Start, Move::Drive].map(|proper| {
        (prop::option::weighted(0.45, noise.clone()), prop::option::weighted(0.9, Just(proper)))
    });
    let story = prop::collection::vec(disturbed, 3).prop_map(|rounds| {
        rounds
            .into_iter()
            .flatten()
            .flat_map(|(noise, proper)| noise.into_iter().chain(proper))
            .collect::<Vec<_>>()
    });
    let config = Config { cases: 20, failure_persistence: None, max_shrink_iters: 0, ..Config::default() };
    let outcome = TestRunner::new_with_rng(config, seeded()).run(&story, |moves| {
        cases.set(cases.get() + 1);
        effects.set(effects.get() + play(&root, &people, cases.get(), &moves));
        Ok(())
    });
    outcome.unwrap();
    // New seeds found this story: a clock that is set back revives nothing.
    let revival = [Move::Sign(1), Move::Sign(2), Move::Clock(3), Move::Start, Move::Clock(-1), Move::Start];
    assert_eq!(play(&root, &people, 0, &[&revival[..], &[Move::Drive]].concat()), 0);
    println!("{} cases, {} effects", cases.get(), effects.get());
    // Another seed may well give a dull set of stories.
    assert!(effects.get() >= 10 || env::var_os(SEED).is_some(), "the stories show too little");
    assert_eq!(people[0].0.verify().unwrap().problems, Vec::<String>::new());
}
