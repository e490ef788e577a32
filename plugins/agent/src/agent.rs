//! An agent: its settings, and the rights that its tools run with.

use crate::api::agent::{Change, NewAgent, Profile, Sandbox, ToolStyle};
use crate::limits::{self, check_count, check_text, quoted};
use crate::owner::Owner;
use crate::run::Run;
use crate::skill::Skill;
use serde::{Deserialize, Serialize};
use std::ops::RangeInclusive;
use witmoot_sdk::deputy::{self, Bounds, Level};
use witmoot_sdk::input::at_most_bytes;
use witmoot_sdk::{Collection, Error, Result, paging, time};

pub(crate) const AGENTS: Collection<Agent> = Collection::new("agents");

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Agent {
    #[serde(flatten)]
    pub(crate) profile: Profile,
    folded: String,
    pub(crate) owner: Owner,
    /// The creator's, and that of each who has changed it since.
    mandates: Vec<Mandate>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) imported_from: Option<String>,
}

#[derive(Serialize, Deserialize)]
struct Mandate {
    of: Owner,
    rights: String,
}

impl Agent {
    pub(crate) fn new(new: NewAgent) -> Self {
        let (owner, now) = (Owner::caller(), time::now());
        let profile = Profile {
            id: witmoot_sdk::new_id(),
            name: new.name,
            model: new.model,
            prompt: new.prompt,
            description: new.description.unwrap_or_default(),
            allow: new.allow,
            skills: new.skills.unwrap_or_default(),
            sandbox: new.sandbox.unwrap_or(Sandbox::Relaxed),
            tool_style: new.tool_style.unwrap_or(ToolStyle::Code),
            temperature: new.temperature,
            max_tokens: new.max_tokens,
            max_turns: new.max_turns.unwrap_or(250),
            context_tokens: new.context_tokens.unwrap_or(32_000),
            memory_tokens: new.memory_tokens.unwrap_or(500),
            created_by: owner.identity.clone(),
            created_at: now.clone(),
            updated_at: now,
        };
        Self { profile, folded: String::new(), owner, mandates: Vec::new(), imported_from: None }
    }

    pub(crate) fn find(name_or_id: &str) -> Result<Option<Self>> {
        let wanted = name_or_id.trim();
        if wanted.chars().count() > limits::NAME_CHARS {
            return Ok(None);
        } else if limits::is_id(wanted)
            && let Some(agent) = AGENTS.get(wanted)?
        {
            return Ok(Some(agent));
        }
        Ok(AGENTS.by("name").equals(wanted.to_lowercase()).first()?.map(|record| record.value))
    }

    pub(crate) fn load(name_or_id: &str) -> Result<Self> {
        if let Some(agent) = Self::find(name_or_id)? {
            return Ok(agent);
        }
        let names: Vec<_> = paging::first(AGENTS.by("name"), 20)?.into_iter().map(|it| it.profile.name).collect();
        let advice = match names.is_empty() {
            true => "Make one with agent.create.".to_owned(),
            false => format!("The agents include: {}.", names.join(", ")),
        };
        Err(Error::not_found(format!("There is no agent {}. {advice}", quoted(name_or_id))))
    }

    /// For a caller who is to change it.
    pub(crate) fn load_own(name_or_id: &str) -> Result<Self> {
        let agent = Self::load(name_or_id)?;
        agent.owner.check(&format!("The agent {}", agent.profile.name))?;
        Ok(agent)
    }

    pub(crate) fn apply(&mut self, change: Change) {
        let old = self.profile.clone();
        self.profile = Profile {
            name: change.name.unwrap_or(old.name),
            model: change.model.unwrap_or(old.model),
            prompt: change.prompt.unwrap_or(old.prompt),
            description: change.description.unwrap_or(old.description),
            allow: change.allow.or(old.allow),
            skills: change.skills.unwrap_or(old.skills),
            sandbox: change.sandbox.unwrap_or(old.sandbox),
            tool_style: change.tool_style.unwrap_or(old.tool_style),
            temperature: change.temperature.or(old.temperature),
            max_tokens: change.max_tokens.or(old.max_tokens),
            max_turns: change.max_turns.unwrap_or(old.max_turns),
            context_tokens: change.context_tokens.unwrap_or(old.context_tokens),
            memory_tokens: change.memory_tokens.unwrap_or(old.memory_tokens),
            updated_at: time::now(),
            ..old
        };
    }

    /// Checks it, and cuts its rights down to the caller's.
    pub(crate) fn save(&mut self) -> Result<()> {
        let profile = &mut self.profile;
        profile.name = profile.name.trim().to_owned();
        profile.max_tokens.take_if(|tokens| *tokens == 0);
        profile.skills.iter_mut().for_each(|name| name.make_ascii_lowercase());
        profile.skills.sort();
        profile.skills.dedup();
        check(profile)?;
        if Self::find(&profile.name)?.is_some_and(|other| other.profile.id != profile.id) {
            let name = quoted(&profile.name);
            return Err(Error::conflict(format!("There is an agent {name} already. Choose another name.")));
        }
        self.folded = profile.name.to_lowercase();

        // Its owner answers for all of it, and so can also free it of a token that has ended.
        let editor = Owner::caller();
        self.mandates.retain(|mandate| editor != self.owner && mandate.of != editor);
        if self.mandates.len() >= limits::EDITORS {
            let message =
                format!("{} callers have changed it. Have {} update it.", limits::EDITORS, self.owner.identity);
            return Err(Error::conflict(message));
        }
        self.mandates.push(Mandate { of: editor, rights: deputy::mandate() });
        AGENTS.put(&self.profile.id, self)
    }

    pub(crate) fn workspace(&self) -> String {
        format!("agent/{}", self.profile.id)
    }

    /// For its tools in a run.
    pub(crate) fn bounds(&self, run: &Run) -> Bounds {
        Bounds {
            mandates: self.mandates.iter().map(|mandate| mandate.rights.clone()).collect(),
            allow: self.profile.allow.clone(),
            sandbox: Some(match self.profile.sandbox {
                Sandbox::Strict => Level::Strict,
                Sandbox::Relaxed => Level::Relaxed,
                Sandbox::Unrestricted => Level::Unrestricted,
            }),
            read_only: run.terms.read_only,
            workspace: run.terms.workspace.is_none().then(|| self.workspace()),
            context: Some(run.conversation.as_ref().unwrap_or(&run.id).clone()),
            persona: Some(self.profile.id.clone()),
        }
    }
}

fn check(profile: &Profile) -> Result<()> {
    let Profile { name, model, .. } = profile;
    check_text("name", name, usize::MAX)?;
    if name.chars().count() > limits::NAME_CHARS || name.contains(char::is_control) {
        let most = limits::NAME_CHARS;
        return Err(Error::invalid_argument(format!("name must be one line of at most {most} characters.")));
    }
    let is_word = |part: &str| !part.is_empty() && part.trim() == part && !part.contains(char::is_control);
    if model.len() > 256 || !model.split_once(':').is_some_and(|(provider, name)| is_word(provider) && is_word(name)) {
        let model = quoted(model);
        return Err(Error::invalid_argument(format!(
            "model is {model}, but must be PROVIDER:MODEL, such as local:qwen3."
        )));
    }
    at_most_bytes("prompt", &profile.prompt, limits::PROMPT_BYTES)?;
    at_most_bytes("description", &profile.description, limits::DESCRIPTION_BYTES)?;
    check_count("allow", profile.allow.as_ref().map_or(0, Vec::len), limits::LIST_ITEMS)?;
    let is_pattern = |text: &String| text.contains(['.', '*']) && limits::is_id(&text.replace('*', "x"));
    if let Some(pattern) = profile.allow.iter().flatten().find(|text| !is_pattern(text)) {
        let pattern = quoted(pattern);
        return Err(Error::invalid_argument(format!(
            "allow has {pattern}. Give an operation's name, such as files.read, or a pattern, such as files.*."
        )));
    }
    check_count("skills", profile.skills.len(), limits::LIST_ITEMS)?;
    profile.skills.iter().try_for_each(|name| Skill::load(name).map(drop))?;
    check_range("temperature", profile.temperature.unwrap_or_default(), 0.0..=2.0)?;
    check_range("maxTurns", profile.max_turns.into(), 1.0..=10_000.0)?;
    check_range("contextTokens", profile.context_tokens.into(), 200.0..=2_000_000.0)?;
    check_range("memoryTokens", profile.memory_tokens.into(), 0.0..=20_000.0)
}

fn check_range(field: &str, value: f64, range: RangeInclusive<f64>) -> Result<()> {
    let (least, most) = (range.start(), range.end());
    let refusal = || Error::invalid_argument(format!("{field} is {value}, but must be from {least} to {most}."));
    range.contains(&value).then_some(()).ok_or_else(refusal)
}
