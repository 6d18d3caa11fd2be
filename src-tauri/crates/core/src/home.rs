//! One data folder as a process has opened it. Every handle above this layer is a view of one.

use crate::Result;
use crate::authority::connections;
use crate::authority::gate::Bounds;
use crate::record::{Db, Store, Tx};
use crate::tools::connections::Connection;
use crate::tools::sign_in::Account;
use crate::tools::{Connected, Tool, Toolbox};
use countersign_model::id::{GoalId, PlanId, PlanningId, RunId};
use countersign_model::plan::Args;
use jiff::Timestamp;
use std::any::Any;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

#[derive(Clone)]
pub struct Home {
    /// Without symbolic links.
    pub(crate) data_folder: Arc<Path>,
    pub(crate) store: Arc<Store>,
    pub(crate) hooks: &'static Hooks,
    pub(crate) custom_tools: Vec<Arc<dyn Tool>>,
    /// Its type belongs to the planner, which is above this layer.
    pub(crate) custom_planner: Option<Arc<dyn Any + Send + Sync>>,
    /// With the mark of the record that they were read from. An API's hundreds of operations are read only once.
    connected: Arc<Mutex<(String, Arc<Connected>)>>,
}

/// All that is ever asked of a feature from below it. `features::HOOKS` says who answers.
#[expect(clippy::type_complexity, reason = "these are signatures")]
pub(crate) struct Hooks {
    /// The goal that a plan was made for.
    pub goal_of_plan: fn(&Db, &PlanId) -> Result<Option<GoalId>>,
    /// What a goal allows its planner, or else one run of one of its plans.
    pub goal_bounds: fn(&Db, &GoalId, Option<(&PlanId, &RunId)>, &Toolbox) -> Result<Bounds>,
    /// Tells a goal of the planning that works for it.
    pub goal_planning_began: fn(&Tx, &GoalId, &PlanningId) -> Result<()>,
    /// Gives a goal the plan that was made for it.
    pub goal_planned: fn(&Tx, &GoalId, &PlanId) -> Result<()>,
    /// The job's last run and whether the next continues it, if a schedule has had that answer.
    pub chosen_job: fn(&Db, &PlanId, &Args, &str) -> Result<Option<(RunId, bool)>>,
    /// Reads the team's shared folder, where a withdrawal may wait. If it cannot be read, the inbox says so.
    pub take_in_arrivals: fn(&Home),
    /// Erases what other computers have asked to be erased, and names the copies that it did not reach.
    pub follow_erasures: fn(&Home) -> Result<Vec<String>>,
    /// What in the data folder is not as it was written, as sentences.
    pub alterations: fn(&Home) -> Result<Vec<String>>,
}

impl Home {
    pub(crate) fn new(store: Store, hooks: &'static Hooks) -> Self {
        let (data_folder, store) = (store.data_folder.clone(), Arc::new(store));
        Self {
            store,
            data_folder,
            hooks,
            custom_tools: Vec::new(),
            custom_planner: None,
            connected: Arc::default(),
        }
    }

    pub(crate) fn now(&self) -> Timestamp {
        self.store.now()
    }

    /// The tools, with the connections as they are now.
    pub(crate) fn toolbox(&self, conn: &Db) -> Result<Toolbox> {
        let mark = connections::mark(conn)?;
        let mut known = self.connected.lock().unwrap_or_else(PoisonError::into_inner);
        if known.0 != mark {
            *known = (mark, Arc::new(connections::load(conn)?.into()));
        }
        Ok(Toolbox::new(&self.custom_tools, known.1.clone()))
    }

    pub(crate) fn account<'a>(&'a self, connection: &'a Connection, secret: Option<&'a str>) -> Account<'a> {
        Account { connection, secret, data_folder: &self.data_folder, now: self.now() }
    }
}

/// Declares the type that a feature's calls are methods of.
macro_rules! handle {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone)]
        pub struct $name($crate::home::Home);

        impl $name {
            pub(crate) fn of(home: &$crate::home::Home) -> Self {
                Self(home.clone())
            }
        }

        impl std::ops::Deref for $name {
            type Target = $crate::home::Home;

            fn deref(&self) -> &Self::Target {
                &self.0
            }
        }
    };
}
pub(crate) use handle;
