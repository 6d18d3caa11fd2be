use super::watcher::{LONG_QUIET, Lookout, QUIET};
use super::*;
use crate::api::Desk;
use crate::runs::Choices;
use countersign_model::id::PlanId;
use notify::event::{AccessKind, AccessMode, DataChange, ModifyKind};
use notify::{Event, EventKind};
use std::path::PathBuf;
use std::sync::LazyLock;
use std::time::{Duration, Instant};
use tempfile::TempDir;

static PLAN: LazyLock<PlanId> = LazyLock::new(|| "month-end".into());

fn plan_with(steps: &[&str]) -> String {
    format!(
        "# Month end\n\n## Steps\n{}",
        steps.iter().map(|step| format!("1. {step}\n")).collect::<String>()
    )
}

fn first_draft() -> String {
    plan_with(&["Export the ledger", "Check the totals", "Mail the auditor"])
}

fn second_draft() -> String {
    first_draft() + "1. File the papers\n"
}

/// A real folder, looked at by a clock that the test moves.
struct Office {
    root: TempDir,
    desk: Desk,
    lookout: Lookout,
    now: Instant,
}

impl Office {
    fn empty() -> Self {
        let root = TempDir::new().unwrap();
        let desk = Desk::open(&root.path().join("data")).unwrap();
        fs::create_dir(root.path().join("plans")).unwrap();
        desk.intake().watch_folder(&root.path().join("plans")).unwrap();
        Self { root, lookout: Lookout::new(desk.0.clone()), desk, now: Instant::now() }
    }

    /// With `close.md` as the first version of [`PLAN`].
    fn new() -> Self {
        let mut office = Self::empty();
        assert_eq!(office.save("close.md", &first_draft()), [ArrivalKind::NewPlan]);
        office
    }

    fn path(&self, name: &str) -> PathBuf {
        crate::platform::RealPath::real(self.root.path()).unwrap().join("plans").join(name)
    }

    fn write(&mut self, name: &str, text: &str) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
    }

    fn pass(&mut self, time: Duration) -> Vec<ArrivalKind> {
        self.lookout.hear(&Event::new(EventKind::Any));
        let mut arrivals = self.lookout.look(self.now);
        self.now += time;
        arrivals.extend(self.lookout.look(self.now));
        arrivals.into_iter().map(|arrival| arrival.kind).collect()
    }

    fn save(&mut self, name: &str, text: &str) -> Vec<ArrivalKind> {
        self.write(name, text);
        self.pass(LONG_QUIET)
    }

    fn versions(&self) -> usize {
        self.desk.plan(&PLAN, None).unwrap().versions.len()
    }

    fn file(&self) -> LinkedFile {
        self.desk.intake().linked_file(&PLAN).unwrap().unwrap()
    }

    fn approve(&self) {
        let signer = self.desk.init("Test Approver", "correct horse battery", &self.path("")).unwrap();
        self.desk.approve(&signer, &PLAN, 1, &Choices::default(), None).unwrap();
    }

    fn edit_in_app(&self) {
        self.desk
            .import_plan(
                Some(&PLAN),
                "edit.md",
                plan_with(&["Export the ledger", "Lock the period"]).as_bytes(),
            )
            .unwrap();
    }
}

#[test]
fn a_save_is_a_version_with_its_original_and_an_unchanged_one_is_nothing() {
    let mut office = Office::new();
    assert_eq!(office.save("close.md", &first_draft().replace('\n', "\r\n")), []);
    assert_eq!(office.save("close.md", &second_draft()), [ArrivalKind::NewVersion(2)]);
    let original = office.desk.intake().original(&PLAN, 2).unwrap();
    assert_eq!((original.name.as_str(), original.text), ("close.md", Some(second_draft())));
}

#[test]
fn a_burst_of_saves_and_an_atomic_one_give_one_version() {
    let mut office = Office::new();
    for count in 1..6 {
        office.write("close.md", &(first_draft() + &"1. More\n".repeat(count)));
        assert_eq!(office.pass(QUIET / 2), []);
    }
    office.write(".close.md.tmp", &second_draft());
    fs::rename(office.path(".close.md.tmp"), office.path("close.md")).unwrap();
    assert_eq!(office.pass(QUIET), [ArrivalKind::NewVersion(2)]);
    assert_eq!(office.desk.plan(&PLAN, None).unwrap().content.steps.len(), 4);
}

#[test]
fn a_file_cut_off_anywhere_waits_for_its_end() {
    let (mut office, whole) = (Office::new(), second_draft());
    for length in (0..whole.len()).filter(|length| *length != first_draft().len()) {
        office.write("close.md", &whole[..length]);
        assert_eq!(office.pass(QUIET * 3), [], "{length}");
    }
    office.write("close.md", &whole);
    assert_eq!(office.pass(QUIET), [ArrivalKind::NewVersion(2)]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_file_that_is_still_open_waits_until_it_is_closed() {
    let mut office = Office::new();
    let path = office.path("close.md");
    office
        .lookout
        .hear(&Event::new(EventKind::Modify(ModifyKind::Data(DataChange::Any))).add_path(path.clone()));
    assert_eq!(office.save("close.md", &second_draft()), []);
    office.lookout.hear(&Event::new(EventKind::Access(AccessKind::Close(AccessMode::Write))).add_path(path));
    assert_eq!(office.pass(QUIET), [ArrivalKind::NewVersion(2)]);
}

#[test]
fn a_save_with_errors_leaves_the_plan_and_says_why_once() {
    let mut office = Office::new();
    let broken = first_draft() + "   ```yaml step\n   tool: [\n   ```\n";
    assert_eq!(office.save("close.md", &broken), [ArrivalKind::Unreadable]);
    assert_eq!(office.save("close.md", &(broken + "\n")), []);
    assert_eq!((office.versions(), office.file().problem.unwrap().line), (1, Some(8)));
    assert_eq!(office.save("close.md", &first_draft()), []);
    assert_eq!(office.file().state, FileState::Taken);
}

#[test]
fn renaming_and_retitling_keep_the_history() {
    let mut office = Office::new();
    fs::rename(office.path("close.md"), office.path("november.md")).unwrap();
    assert_eq!(office.pass(QUIET), []);
    assert_eq!(
        office.save("november.md", &first_draft().replace("Month end", "November")),
        [ArrivalKind::NewVersion(2)]
    );
    // Another file takes its place, in another folder and with a change.
    office.write("done/closing.md", &second_draft());
    fs::remove_file(office.path("november.md")).unwrap();
    assert_eq!(office.pass(QUIET), [ArrivalKind::NewVersion(3)]);
    assert_eq!((office.file().name.as_str(), office.desk.plans("", false).unwrap().len()), ("closing.md", 1));
}

#[test]
fn deleting_the_file_deletes_nothing_and_another_plan_does_not_inherit_its_history() {
    let mut office = Office::new();
    fs::remove_file(office.path("close.md")).unwrap();
    assert_eq!(
        office.save("other.md", &plan_with(&["Order paper", "Water the plants"])),
        [ArrivalKind::NewPlan]
    );
    assert_eq!((office.versions(), office.file().exists), (1, false));
}

#[test]
fn a_copy_is_a_plan_of_its_own_and_a_plan_imported_by_hand_finds_its_file() {
    let mut office = Office::empty();
    office.desk.import_plan(None, "close.md", first_draft().as_bytes()).unwrap();
    assert_eq!(office.save("close.md", &first_draft()), []);
    assert_eq!(office.save("copy.md", &first_draft()), [ArrivalKind::NewPlan]);
    assert_eq!(office.file().name, "close.md");
}

#[test]
fn what_is_no_plan_is_left_alone() {
    let mut office = Office::empty();
    for name in ["README.md", "node_modules/a/plan.md", "~$close.md", "close.md~", "specs/x/design.md"] {
        office.write(name, &first_draft());
    }
    office.write("notes.md", "Lunch is at noon.\n");
    assert_eq!(office.save("prices.csv", "name,price\nPen,2\nInk,5\n"), []);
    let folder = &office.desk.intake().watched_folders().unwrap()[0];
    assert_eq!((folder.plans, folder.skipped.len()), (0, 2));
}

#[test]
fn changes_made_while_nobody_watched_are_found_at_start() {
    let mut office = Office::new();
    office.write("close.md", &second_draft());
    office.lookout = Lookout::new(Desk::open(office.desk.home()).unwrap().0);
    assert_eq!(office.pass(QUIET), [ArrivalKind::NewVersion(2)]);
}

#[test]
fn under_a_live_approval_a_save_is_a_draft_and_voids_nothing_until_accepted() {
    let mut office = Office::new();
    office.approve();
    assert_eq!(office.save("close.md", &(first_draft() + "1. File\n")), [ArrivalKind::Draft]);
    let earlier = office.desk.intake().file_draft(&PLAN).unwrap().unwrap();
    assert_eq!(office.save("close.md", &second_draft()), []);
    assert_eq!((office.versions(), office.desk.intake().waiting_files().unwrap().len()), (1, 1));
    assert_eq!(office.desk.intake().accept_file_draft(&PLAN, &earlier.seen).unwrap_err().code, "stale");

    let draft = office.desk.intake().file_draft(&PLAN).unwrap().unwrap();
    assert!(draft.voids_approval);
    office.desk.intake().decline_file_draft(&PLAN, &draft.seen).unwrap();
    assert_eq!(office.save("close.md", &second_draft()), []);
    assert!(office.desk.intake().waiting_files().unwrap().is_empty());
    let saved = office.desk.intake().accept_file_draft(&PLAN, &draft.seen).unwrap();
    assert_eq!((saved.version, saved.material, office.file().state), (2, true, FileState::Taken));
}

#[test]
fn a_draft_goes_away_when_the_file_is_put_back() {
    let mut office = Office::new();
    office.approve();
    office.save("close.md", &second_draft());
    assert_eq!(office.save("close.md", &first_draft()), []);
    assert!(office.desk.intake().file_draft(&PLAN).unwrap().is_none());
}

#[test]
fn edits_are_written_back_only_on_request() {
    let mut office = Office::new();
    office.edit_in_app();
    assert_eq!(office.save("close.md", &(first_draft() + "\n")), []);
    assert!(
        office.file().can_write_back
            && fs::read_to_string(office.path("close.md")).unwrap().contains("auditor")
    );
    office.desk.intake().write_back(&PLAN).unwrap();
    assert!(fs::read_to_string(office.path("close.md")).unwrap().contains("2. Lock the period"));
    assert_eq!(
        (office.pass(LONG_QUIET), office.versions(), office.file().can_write_back),
        (vec![], 2, false)
    );
}

#[test]
fn a_newer_file_is_never_written_over() {
    let mut office = Office::new();
    office.edit_in_app();
    office.write("close.md", &second_draft());
    assert_eq!(office.desk.intake().write_back(&PLAN).unwrap_err().code, "newer_file");
    office.save("close.md", "# Month end\n\nHalf a thought\n");
    assert_eq!(office.desk.intake().write_back(&PLAN).unwrap_err().code, "newer_file");
    assert_eq!(fs::read_to_string(office.path("close.md")).unwrap(), "# Month end\n\nHalf a thought\n");
    assert_eq!(fs::read_dir(office.path("")).unwrap().count(), 1);
}

#[test]
fn chosen_steps_hold_for_later_saves_and_a_changed_file_is_not_imported_unseen() {
    let mut office = Office::empty();
    let text = "# Month end\n\n## Morning\n1. Open\n2. Count\n\n## Evening\n1. Sweep\n2. Lock\n";
    office.save("close.md", text);
    assert!(office.file().is_guess);
    let mut request = ImportRequest {
        source: ImportSource::File { path: office.path("close.md") },
        plan: Some(PLAN.clone()),
        steps: None,
    };
    let preview = office.desk.intake().preview_import(&request).unwrap();
    request.steps =
        (0..).zip(&preview.candidates).find(|(_, list)| list.place == "Evening").map(|(index, _)| index);
    office.desk.intake().import_previewed(&request, &preview.seen).unwrap();
    assert!(!office.file().is_guess);

    assert_eq!(office.save("close.md", &format!("{text}3. Leave\n")), [ArrivalKind::NewVersion(3)]);
    let steps = office.desk.plan(&PLAN, None).unwrap().content.steps;
    assert_eq!(steps.iter().map(|step| step.title.as_str()).collect::<Vec<_>>(), ["Sweep", "Lock", "Leave"]);
    assert_eq!(office.desk.intake().import_previewed(&request, &preview.seen).unwrap_err().code, "stale");
}

#[test]
fn the_real_watcher_announces_a_slowly_written_file_once_and_whole() {
    use std::io::Write;
    let mut office = Office::empty();
    let (sender, arrivals) = std::sync::mpsc::channel();
    let _watcher = office
        .desk
        .intake()
        .start_watching(move |all| all.iter().for_each(|arrival| sender.send(arrival.clone()).unwrap()));
    let next = || arrivals.recv_timeout(Duration::from_secs(120)).unwrap();
    office.write("new/close.md", &first_draft());
    assert_eq!(next().kind, ArrivalKind::NewPlan);

    let mut slow = File::options().append(true).open(office.path("new/close.md")).unwrap();
    slow.write_all(b"1. File the papers\n").unwrap();
    if cfg!(target_os = "linux") {
        // A file saved later arrives first, so the open one has had its time.
        office.write("new/other.md", "# Other\n1. Wait\n2. Go\n");
        assert_eq!(next().title, "Other");
    }
    slow.write_all(b"1. Go home\n").unwrap();
    drop(slow);
    assert_eq!(next().kind, ArrivalKind::NewVersion(2));
    assert_eq!(office.desk.plan(&PLAN, None).unwrap().content.steps.len(), 5);
}
