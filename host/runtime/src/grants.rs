//! What a plugin may do: what its manifest asks for, cut down by the operator's choices for it and
//! by the ceiling over all plugins.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use witmoot_catalog::{Access, NetworkRule, Origin, Origins, Permissions};

use crate::network;
use crate::sandbox::Level;

/// The operator's choices. Where one is absent, the default holds.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Choices {
    pub read_files: Option<bool>,
    pub write_files: Option<bool>,
    pub paths: Option<Vec<String>>,
    pub sandbox: Option<Level>,
    pub command: Option<bool>,
    pub model: Option<bool>,
    pub catalog: Option<bool>,
    /// Whether a name may lead to a private address.
    pub private_network: Option<bool>,
    /// The last one that holds an origin decides it.
    pub network: Vec<(Origins, bool)>,
    pub secrets: BTreeMap<String, bool>,
}

#[derive(Clone, Debug)]
pub struct Grants {
    pub files: Option<Access>,
    /// The guest's paths, such as `/project/docs`, that it is narrowed to. None leaves it all of its level.
    pub paths: Option<Vec<String>>,
    /// The highest level that it runs at, whatever the caller's.
    pub sandbox: Level,
    pub command: bool,
    pub model: bool,
    pub catalog: bool,
    pub private_network: bool,
    pub secrets: Vec<String>,
    /// The manifest's rules, with settings filled in.
    pub asked_origins: Vec<Origins>,
    pub chosen: Choices,
    pub ceiling: Choices,
}

/// Who stands between a plugin and an origin.
#[derive(Debug, PartialEq)]
pub(crate) enum Obstacle {
    Manifest,
    /// The ceiling alone if the plugin has been `granted` the origin.
    Operator {
        granted: bool,
    },
}

impl Choices {
    /// Makes `later`'s choices over these.
    pub fn amend(&mut self, later: &Self) {
        let Self {
            read_files,
            write_files,
            paths,
            sandbox,
            command,
            model,
            catalog,
            private_network,
            network,
            secrets,
        } = later.clone();
        self.read_files = read_files.or(self.read_files);
        self.write_files = write_files.or(self.write_files);
        self.paths = paths.or(self.paths.take());
        self.sandbox = sandbox.or(self.sandbox);
        self.command = command.or(self.command);
        self.model = model.or(self.model);
        self.catalog = catalog.or(self.catalog);
        self.private_network = private_network.or(self.private_network);
        self.secrets.extend(secrets);
        for (origins, allowed) in network {
            self.network.retain(|(earlier, _)| origins != Origins::Any && *earlier != origins);
            self.network.push((origins, allowed));
        }
    }

    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    pub(crate) fn denies(&self, origin: &Origin) -> bool {
        self.deciding(origin).is_some_and(|(_, allowed)| !allowed)
    }

    fn deciding(&self, origin: &Origin) -> Option<&(Origins, bool)> {
        self.network.iter().rfind(|(origins, _)| origins.contains(origin))
    }
}

impl Grants {
    /// Installing a plugin approves its manifest. Nobody was asked about a built-in one, so it may
    /// not run commands until that is granted.
    pub(crate) fn new(
        asked: &Permissions,
        settings: &BTreeMap<String, String>,
        built_in: bool,
        chosen: &Choices,
        ceiling: &Choices,
    ) -> Self {
        let allowed = |by_default: bool, choice: &dyn Fn(&Choices) -> Option<bool>| {
            choice(chosen).unwrap_or(by_default) && choice(ceiling).unwrap_or(true)
        };
        let (reads, writes) = (allowed(true, &|by| by.read_files), allowed(true, &|by| by.write_files));
        let origins = |rule: &NetworkRule| match rule {
            NetworkRule::Origins(origins) => Some(origins.clone()),
            NetworkRule::Setting(name) => Origin::of_url(settings.get(name)?).ok().map(Origins::One),
        };
        let has_secret = |name: &&String| allowed(true, &|by| by.secrets.get(*name).copied());
        Self {
            files: asked.files.filter(|_| reads).map(|access| if writes { access } else { Access::Read }),
            paths: chosen.paths.clone(),
            sandbox: chosen.sandbox.into_iter().chain(ceiling.sandbox).min().unwrap_or(Level::Unrestricted),
            command: asked.command && allowed(!built_in, &|by| by.command),
            model: asked.model && allowed(true, &|by| by.model),
            catalog: asked.catalog && allowed(true, &|by| by.catalog),
            private_network: allowed(false, &|by| by.private_network),
            secrets: asked.secrets.iter().filter(has_secret).cloned().collect(),
            asked_origins: asked.network.iter().filter_map(origins).collect(),
            chosen: chosen.clone(),
            ceiling: ceiling.clone(),
        }
    }

    /// Each rule, and whether it allows. The last that holds an origin decides, short of the ceiling.
    pub fn network_rules(&self) -> Vec<(Origins, bool)> {
        let named = self.asked_origins.iter().filter(|origins| **origins != Origins::Any);
        let by_default = named.map(|origins| (origins.clone(), true)).collect();
        let mut choices = Choices { network: by_default, ..Choices::default() };
        choices.amend(&self.chosen);
        choices.network
    }

    pub(crate) fn obstacle(&self, origin: &Origin) -> Option<Obstacle> {
        let mut asked = self.asked_origins.iter().filter(|origins| origins.contains(origin)).peekable();
        if asked.peek().is_none() {
            return Some(Obstacle::Manifest);
        }
        // A manifest's `*` grants nothing by itself, and the operator's stops short of this machine and its networks.
        let is_named = asked.any(|origins| *origins != Origins::Any);
        let granted = match self.chosen.deciding(origin) {
            Some((Origins::Any, true)) => is_named || !network::is_inside(origin),
            Some((_, allowed)) => *allowed,
            None => is_named,
        };
        (!granted || self.ceiling.denies(origin)).then_some(Obstacle::Operator { granted })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn choices(rules: &[(&str, bool)]) -> Choices {
        let mut choices = Choices::default();
        for (origins, allowed) in rules {
            choices.amend(&Choices { network: vec![(origins.parse().unwrap(), *allowed)], ..Choices::default() });
        }
        choices
    }

    #[test]
    fn an_origin_needs_the_manifest_the_grant_and_the_ceiling() {
        use Obstacle::*;
        let (api, below) = ("https://api.example.com", "https://*.example.com");
        for (asked, chosen, ceiling, url, expected) in [
            (api, &[][..], &[][..], api, None),
            (api, &[("*", true)], &[], "https://other.test", Some(Manifest)),
            (below, &[(api, false)], &[], "https://api.example.com.", Some(Operator { granted: false })),
            (below, &[("*", false), (api, true)], &[], api, None),
            (below, &[("*", false), (api, true)], &[], "https://www.example.com", Some(Operator { granted: false })),
            (below, &[(api, true), ("*", false)], &[], api, Some(Operator { granted: false })),
            ("*", &[], &[], api, Some(Operator { granted: false })),
            ("*", &[], &[("*", true)], api, Some(Operator { granted: false })),
            ("*", &[("*", true)], &[], api, None),
            ("*", &[("*", true)], &[], "http://localhost.:80", Some(Operator { granted: false })),
            ("*", &[("*", true)], &[], "http://[::ffff:10.0.0.1]", Some(Operator { granted: false })),
            ("*", &[("http://10.0.0.1", true)], &[], "http://10.0.0.1", None),
            (api, &[], &[("*", false)], api, Some(Operator { granted: true })),
            (api, &[], &[("*", false), (below, true)], api, None),
        ] {
            let asked = Permissions { network: vec![asked.to_owned().try_into().unwrap()], ..Permissions::default() };
            let grants = Grants::new(&asked, &BTreeMap::new(), false, &choices(chosen), &choices(ceiling));
            assert_eq!(grants.obstacle(&Origin::of_url(url).unwrap()), expected, "{url} {chosen:?} {ceiling:?}");
        }
    }
}
