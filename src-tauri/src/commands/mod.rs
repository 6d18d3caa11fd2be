//! What the window can ask for. Each command is a short adapter that may block, and is listed here.

pub(crate) mod agents;
pub(crate) mod approvals;
pub(crate) mod connections;
pub(crate) mod doctor;
pub(crate) mod editor;
pub(crate) mod errands;
pub(crate) mod goals;
pub(crate) mod history;
pub(crate) mod identity;
pub(crate) mod intake;
pub(crate) mod keys;
pub(crate) mod maintenance;
pub(crate) mod numbers;
pub(crate) mod outcome;
pub(crate) mod outside;
pub(crate) mod planner;
pub(crate) mod plans;
pub(crate) mod questions;
pub(crate) mod register;
pub(crate) mod remote_approval;
pub(crate) mod review;
pub(crate) mod rules;
pub(crate) mod runs;
pub(crate) mod schedules;
pub(crate) mod tasks;
pub(crate) mod team;
pub(crate) mod tray;
pub(crate) mod workflows;
pub(crate) mod zoom;

/// Gives the one list to Tauri, and to the writer of the window's types.
macro_rules! commands {
    (at once: $($place:ident::$quick:ident),*; $($module:ident::$command:ident,)*) => {
        /// These take no time, and need the window's own thread or must keep the order that they were sent in.
        pub(crate) const AT_ONCE: &[&str] = &[$(stringify!($quick)),*];

        /// Says whether there is such a command.
        pub(crate) fn carry_out(invoke: tauri::ipc::Invoke) -> bool {
            let handler: fn(tauri::ipc::Invoke) -> bool = tauri::generate_handler![$($place::$quick,)* $($module::$command),*];
            handler(invoke)
        }

        #[cfg(debug_assertions)]
        pub(crate) fn with_types() -> tauri_specta::Commands<tauri::Wry> {
            tauri_specta::collect_commands![$($place::$quick,)* $($module::$command),*]
        }
    };
}

commands! {
    at once: connections::cancel_sign_in, identity::lock, identity::is_unlocked, maintenance::restart,
    outside::take_opened_files, tray::hide_in_tray, zoom::set_zoom;

    agents::agents, agents::preview_agent, agents::change_agent,
    approvals::inbox, approvals::request, approvals::approve,
    approvals::answer_request, approvals::approvals, approvals::revoke, approvals::verify,
    connections::connections, connections::test_connection, connections::save_connection,
    connections::remove_connection, connections::connection_kinds, connections::complete_connection,
    connections::sign_in,
    doctor::examine,
    editor::lay_out, editor::positions, editor::set_positions, editor::new_plan, editor::draft,
    editor::drafted_plans, editor::save_draft, editor::check_draft, editor::try_draft,
    editor::draft_rows, editor::draft_values, editor::missing_columns, editor::sheets_of, editor::place_file,
    editor::copy_file_in, editor::spreadsheet_purpose, editor::sample_address, editor::send_sample,
    editor::save_version, editor::write_source, editor::read_source,
    errands::own_step, errands::own_step_faults, errands::answer_own_step, errands::hand_over_own_step,
    errands::hand_over, errands::save_step,
    goals::goals, goals::goal, goals::goal_of_plan, goals::blank_goal, goals::coach_goal, goals::read_goal,
    goals::export_goal, goals::plan_for_goal, goals::create_goal, goals::open_example_goal,
    goals::edit_goal, goals::resume_goal, goals::pause_goal, goals::cancel_goal, goals::complete_goal,
    history::prepare_history, history::find_runs, history::exceptions, history::charts,
    history::filter_choices, history::saved_views, history::save_view, history::remove_view,
    history::export_history, history::run_timeline, history::run_ledger, history::compare_runs,
    identity::setup, identity::init, identity::unlock,
    identity::set_folder, identity::set_plan_folder,
    intake::preview_import, intake::import_previewed, intake::original, intake::save_original,
    intake::save_markdown, intake::watched_folders, intake::suggested_folders, intake::watch_folder,
    intake::unwatch_folder, intake::linked_file, intake::file_draft,
    intake::accept_file_draft, intake::decline_file_draft, intake::write_back,
    keys::keys_in_import, keys::import_without_keys, keys::keys_in_draft, keys::move_draft_keys,
    maintenance::maintenance_status, maintenance::set_maintenance, maintenance::back_up, maintenance::known_backups,
    maintenance::restore_backup, maintenance::erasure, maintenance::erase_run,
    numbers::read_number,
    outcome::work_out_outcome, outcome::outcome_progress, outcome::cancel_outcome, outcome::outcome_summary,
    outcome::outcome_rows, outcome::tick_items, outcome::dropped_rows, outcome::export_outcome,
    outside::open_link, outside::reveal,
    planner::planner_choices, planner::usual_plan_options, planner::find_ollama,
    planner::set_planner_command, planner::advise, planner::start_planning, planner::resume_planning,
    planner::cancel_planning, planner::planning, planner::plannings, planner::revision_feedback,
    planner::ask_about_plan,
    plans::plans, plans::plan, plans::set_archived, plans::tools, plans::examples, plans::open_example,
    questions::open_forms, questions::forms_of, questions::answer_form, questions::decline_form,
    register::register_rows, register::register_totals, register::export_register,
    register::write_pack_of_rows,
    remote_approval::shared_files, remote_approval::set_shared_folder, remote_approval::open_team_file,
    remote_approval::send_request, remote_approval::send_run_request, remote_approval::sent_requests,
    remote_approval::cancel_request, remote_approval::received_requests, remote_approval::review_request,
    remote_approval::dismiss_request, remote_approval::decide_request, remote_approval::open_locked_files,
    remote_approval::terms_so_far,
    review::compare, review::overlay, review::baseline, review::mark_opened, review::mark_compared,
    review::restore_version, review::export_page, review::discussion, review::keep_unsent, review::comment,
    review::resolve_thread, review::review_feedback,
    rules::read_formulas, rules::write_formula, rules::write_placeholder, rules::restructure,
    rules::link_refusals, rules::usable_results, rules::pattern_of_timing, rules::timing_of_pattern,
    runs::runs, runs::run, runs::artifact, runs::start_run, runs::resume_run, runs::stop_run,
    runs::dismiss_failures, runs::stop_everything, runs::settle, runs::supply_result, runs::look_up_result,
    runs::step_form, runs::form_faults, runs::fill_in, runs::filled_forms,
    runs::run_request, runs::approve_run, runs::rollback_preview, runs::roll_back, runs::stop_and_close,
    schedules::schedules, schedules::local_zone, schedules::preview_timing, schedules::add_schedule,
    schedules::change_schedule, schedules::pause_schedule, schedules::remove_schedule,
    schedules::dismiss_failed_run, schedules::schedule_request, schedules::times_until,
    schedules::sign_schedule, schedules::send_schedule, schedules::answer_missed, schedules::answer_job,
    tasks::server_status, tasks::set_serving, tasks::add_client, tasks::grantable, tasks::grant_reads,
    tasks::remove_client, tasks::agent_card, tasks::remote_agents, tasks::save_remote_agent,
    tasks::remove_remote_agent, tasks::tasks, tasks::task, tasks::give_task, tasks::answer_task,
    tasks::cancel_task, tasks::retry_task, tasks::save_task_file,
    team::team, team::write_card, team::export_team, team::admit, team::join_team, team::assign_person,
    team::remove_person, team::revoke_key, team::new_key, team::change_policy, team::read_rule,
    team::signing, team::run_signing, team::in_force, team::write_pack, team::check_pack,
    team::set_deputy, team::telling, team::set_telling, team::try_telling,
    workflows::readiness, workflows::packets, workflows::packet, workflows::fan_reports,
    workflows::replay, workflows::rerun, workflows::practice_is_open, workflows::open_practice,
}
