//! Text that may be an address. Most such text names no file, so a finding needs evidence.

use super::Fault;
use super::respell::respell;
use super::variants::served_variants;
use crate::extract::Role;
use crate::host::Answer;
use crate::links::{LinkRequest, Lookup};
use crate::model::{Problem, Suspicion};
use crate::project::Deployment;
use crate::resolve::ParentSteps;

pub(super) fn suspect(
    deployment: &Deployment,
    request: &LinkRequest<'_>,
    lookup: &Lookup<'_>,
) -> Option<Fault> {
    let server = lookup.server;
    let site_path = lookup.site_path()?;
    let answer = &lookup.response.as_ref()?.answer;
    if answer.works() && !matches!(answer, Answer::Shell(_)) {
        return None;
    }
    let history = deployment.history();
    let (suspicion, instead, route) =
        if std::ptr::eq(server, &deployment.own) && history.had(site_path) {
            (
                Suspicion::WasServed,
                history.new_address(deployment.site(), server, site_path),
                ParentSteps::Shortest,
            )
        } else if let Some(variant) =
            served_variants(server, site_path).into_iter().find(|variant| server.has_file(variant))
        {
            (Suspicion::OtherSpelling(server.show(&variant)), Some(variant), ParentSteps::AsWritten)
        } else if request.role == Role::Lazy {
            (Suspicion::LazyLoaded, None, ParentSteps::AsWritten)
        } else {
            return None;
        };
    let suggestion = instead.and_then(|path| respell(request, lookup, &path, route));
    Some(Fault::guessed(
        Problem::SuspectPath { path: server.show(site_path), suspicion },
        suggestion,
    ))
}
