//! The six profiles. They are advice, and grant nothing.

use crate::api::agent::Guidance;
use crate::input;
use witmoot_sdk::{Error, Result};

pub(crate) struct Profile {
    pub name: &'static str,
    mental_models: &'static [&'static str],
    prompt: &'static str,
}

pub(crate) static PROFILES: [Profile; 6] = [
    Profile {
        name: "MANAGER",
        mental_models: &["decomposition", "pre-mortem", "five-whys"],
        prompt: include_str!("../profiles/manager.md"),
    },
    Profile {
        name: "ARCHITECT",
        mental_models: &["decomposition", "trade-off-matrix", "abstraction-laddering"],
        prompt: include_str!("../profiles/architect.md"),
    },
    Profile {
        name: "DEBUGGER",
        mental_models: &["five-whys", "rubber-duck", "assumption-surfacing"],
        prompt: include_str!("../profiles/debugger.md"),
    },
    Profile {
        name: "SECURITY",
        mental_models: &["adversarial-thinking", "pre-mortem"],
        prompt: include_str!("../profiles/security.md"),
    },
    Profile {
        name: "RESEARCHER",
        mental_models: &["inversion", "constraint-relaxation", "fermi-estimation"],
        prompt: include_str!("../profiles/researcher.md"),
    },
    Profile {
        name: "REVIEWER",
        mental_models: &["steelmanning", "assumption-surfacing", "pre-mortem"],
        prompt: include_str!("../profiles/reviewer.md"),
    },
];

impl Profile {
    pub(crate) fn named(name: &str) -> Result<&'static Self> {
        PROFILES.iter().find(|profile| profile.name.eq_ignore_ascii_case(input::trim(name))).ok_or_else(|| {
            let names = PROFILES.each_ref().map(|profile| profile.name).join(", ");
            Error::invalid_argument(format!("There is no profile {:?}. Choose from {names}.", input::excerpt(name)))
        })
    }

    pub(crate) fn guidance(&self) -> Guidance {
        Guidance {
            profile: self.name.into(),
            mental_models: self.mental_models.iter().map(|&model| model.into()).collect(),
            prompt: self.prompt.into(),
        }
    }
}
