//! The ways to the features, for the window and the command line.

use super::Desk;
use crate::features::a2a::Tasks;
use crate::features::connections::Connections;
use crate::features::drafts::Drafts;
use crate::features::evidence::Evidence;
use crate::features::examples::Examples;
use crate::features::goals::Goals;
use crate::features::history::History;
use crate::features::installation::Installation;
use crate::features::intake::Intake;
use crate::features::library::Library;
use crate::features::maintenance::Maintenance;
use crate::features::planner::Plannings;
use crate::features::questions::Questions;
use crate::features::remote_approval::RemoteApproval;
use crate::features::review::Reviews;
use crate::features::schedules::Schedules;
use crate::features::team::People;
use crate::inbox::Inbox;
use crate::runs::{Approvals, Runs};

#[doc(hidden)]
impl Desk {
    pub fn installation(&self) -> Installation {
        Installation::of(&self.0)
    }

    pub fn library(&self) -> Library {
        Library::of(&self.0)
    }

    pub fn drafts(&self) -> Drafts {
        Drafts::of(&self.0)
    }

    pub fn reviews(&self) -> Reviews {
        Reviews::of(&self.0)
    }

    pub fn intake(&self) -> Intake {
        Intake::of(&self.0)
    }

    pub fn plannings(&self) -> Plannings {
        Plannings::of(&self.0)
    }

    pub fn questions(&self) -> Questions {
        Questions::of(&self.0)
    }

    pub fn connections(&self) -> Connections {
        Connections::of(&self.0)
    }

    pub fn people(&self) -> People {
        People::of(&self.0)
    }

    pub fn goals(&self) -> Goals {
        Goals::of(&self.0)
    }

    pub fn tasks(&self) -> Tasks {
        Tasks::of(&self.0)
    }

    pub fn history(&self) -> History {
        History::of(&self.0)
    }

    pub fn evidence(&self) -> Evidence {
        Evidence::of(&self.0)
    }

    pub fn maintenance(&self) -> Maintenance {
        Maintenance::of(&self.0)
    }

    pub fn remote_approval(&self) -> RemoteApproval {
        RemoteApproval::of(&self.0)
    }

    pub fn examples(&self) -> Examples {
        Examples::of(&self.0)
    }

    pub fn approvals(&self) -> Approvals {
        Approvals::of(&self.0)
    }

    pub fn runs(&self) -> Runs {
        Runs::of(&self.0)
    }

    pub fn inbox(&self) -> Inbox {
        Inbox::of(&self.0)
    }

    pub fn schedules(&self) -> Schedules {
        Schedules::of(&self.0)
    }
}
