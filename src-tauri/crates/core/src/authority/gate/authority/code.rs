//! Whether a call's tools, files and code are still those that were signed.

use super::{Authority, Need, Place, Proposal, Remedy};
use crate::authority::approvals::terms;
use countersign_model::run::WaitReason;
use countersign_model::signed::{CodeDigests, Grant, Terms};
use std::path::Path;

impl Authority {
    /// What is no longer as it was signed. New code takes a signature on just that code.
    pub(super) fn setup_changes(&self, place: &Place, proposal: &Proposal, terms: &Terms) -> Vec<Need> {
        let Proposal { tool, action, .. } = proposal;
        let code =
            self.tools.code_of(tool, proposal.real(), action, Path::new(&terms.folder), &self.data_folder);
        let others: Vec<String> =
            action.bound_files.iter().filter(|it| !code.contains_key(*it)).cloned().collect();
        let changed = terms::difference(terms, place.step(), &others, &self.tools, &self.data_folder);
        let mut needs =
            Vec::from_iter(changed.map(|why| place.need(WaitReason::SetupChanged, Remedy::Renewal, why)));
        let mut files = terms::unsigned(terms, code);
        files.retain(|path, digest| !self.granted_code().any(|granted| granted.get(path) == Some(&*digest)));
        if let Some(why) = terms::about_unsigned(terms, place.step(), &files) {
            needs.push(place.need(WaitReason::SetupChanged, Remedy::Grant(Grant::Code { files }), why));
        }
        needs
    }

    fn granted_code(&self) -> impl Iterator<Item = &CodeDigests> {
        self.grants.keys().filter_map(|grant| match grant {
            Grant::Code { files } if self.has(grant) => Some(files),
            _ => None,
        })
    }
}
