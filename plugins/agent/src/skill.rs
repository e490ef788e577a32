//! Skills. They are records, not files, so that no agent can write itself a new one.

use crate::agent::{AGENTS, Agent};
use crate::api::skill::{Content, File, Guest, NewSkill, SkillPage, Summary};
use crate::limits::{self, check_count, check_text, quoted};
use crate::owner::{Owner, refuse_in_background};
use crate::run::Run;
use crate::{Plugin, front_matter};
use serde::{Deserialize, Serialize};
use witmoot_sdk::input::at_most_bytes;
use witmoot_sdk::text::{excerpt, is_blank};
use witmoot_sdk::{Collection, Error, Result, ledger, paging, time};

const SKILLS: Collection<Skill> = Collection::new("skills");
/// A skill's instructions are its page 0, and its files follow.
const PAGES: Collection<Page> = Collection::new("pages");
const PATH_BYTES: usize = 500;
/// Leaves room in a tool's result for the note that follows it.
const PART_BYTES: usize = limits::RESULT_BYTES - 4_000;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Skill {
    name: String,
    pub(crate) description: String,
    files: Vec<String>,
    /// Redaction empties `files`.
    pages: usize,
    owner: Owner,
    updated_at: String,
}

#[derive(Serialize, Deserialize)]
struct Page {
    text: String,
}

/// The arguments of `use_skill`.
#[derive(Deserialize)]
pub(crate) struct Wanted {
    #[serde(alias = "name")]
    skill: String,
    file: Option<String>,
    part: Option<usize>,
}

impl Skill {
    pub(crate) fn find(name: &str) -> Result<Option<Self>> {
        if is_name(name) { SKILLS.get(&name.to_ascii_lowercase()) } else { Ok(None) }
    }

    pub(crate) fn load(name: &str) -> Result<Self> {
        let missing =
            || format!("There is no skill {}. Add it with `witmoot skill add` or agent.skill.add.", quoted(name));
        Self::find(name)?.ok_or_else(|| Error::not_found(missing()))
    }

    fn page_key(&self, index: usize) -> String {
        format!("{}/{index}", self.name)
    }

    fn text(&self, file: Option<&str>) -> Result<String> {
        let index = match file.map(|path| path.trim_start_matches("./")) {
            None | Some("" | "SKILL.md") => 0,
            Some(path) => {
                self.files.iter().position(|known| known == path).map(|index| index + 1).ok_or_else(|| {
                    let files = excerpt(&self.files.join(", "), 2_000);
                    Error::not_found(format!(
                        "The skill {} has no file {}. It has: [{files}].",
                        self.name,
                        quoted(path)
                    ))
                })?
            }
        };
        Ok(PAGES.get(&self.page_key(index))?.map(|page| page.text).unwrap_or_default())
    }

    fn delete_pages(&self) -> Result<()> {
        (0..self.pages).try_for_each(|index| PAGES.delete(&self.page_key(index)).map(drop))
    }

    fn summary(self) -> Summary {
        let Self { name, description, files, owner, updated_at, .. } = self;
        Summary { name, description, files, added_by: owner.identity, updated_at }
    }
}

fn is_name(name: &str) -> bool {
    name.len() <= limits::NAME_CHARS && limits::is_id(name) && !name.contains(['.', ':'])
}

impl Guest for Plugin {
    fn add(request: NewSkill) -> Result<Summary> {
        refuse_in_background("add or change a skill")?;
        let files = request.files.unwrap_or_default();
        check_files(&request.text, &files)?;
        let text = request.text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
        if front_matter::is_unclosed(&text) {
            return Err(Error::invalid_argument("The skill's front matter has no end. Close it with a line of ---."));
        }
        let (front, body) = front_matter::split(&text);
        check_text("The text of the skill", body, limits::SKILL_BYTES)?;
        let name = front.name.or(request.name).unwrap_or_default().trim().replace(' ', "-").to_ascii_lowercase();
        if !is_name(&name) {
            return Err(Error::invalid_argument(format!(
                "The skill's name is {}. Give one of up to {} letters, digits, - and _, in its front matter or as `name`.",
                quoted(&name),
                limits::NAME_CHARS
            )));
        }
        let first_line = || excerpt(body.trim_start_matches(['#', ' ', '\n']).lines().next().unwrap_or_default(), 200);
        let description =
            front.description.or(request.description).filter(|text| !is_blank(text)).unwrap_or_else(first_line);
        at_most_bytes("description", &description, limits::DESCRIPTION_BYTES)?;

        let old = Skill::find(&name)?;
        if let Some(old) = &old {
            old.owner.check(&format!("The skill {name}"))?;
            old.delete_pages()?;
        }
        let (paths, texts): (Vec<_>, Vec<_>) = files.into_iter().map(|file| (file.path, file.text)).unzip();
        let owner = old.map_or_else(Owner::caller, |old| old.owner);
        let skill = Skill { name, description, pages: paths.len() + 1, files: paths, owner, updated_at: time::now() };
        for (index, text) in [body.trim().to_owned()].into_iter().chain(texts).enumerate() {
            PAGES.put(&skill.page_key(index), &Page { text })?;
        }
        SKILLS.put(&skill.name, &skill)?;
        ledger::summarize(&format!("Added the skill {}", skill.name));
        Ok(skill.summary())
    }

    fn get(name: String, file: Option<String>) -> Result<Content> {
        let skill = Skill::load(&name)?;
        if let Some(run) = Run::calling()? {
            check_has(&Agent::load(&run.agent_id)?, &name)?;
        }
        Ok(Content { text: skill.text(file.as_deref())?, skill: skill.summary() })
    }

    fn list(limit: Option<u32>, after: Option<String>) -> Result<SkillPage> {
        let (skills, next) = paging::page(|| SKILLS.by_key(), limit, after, |skill: Skill| Ok(Some(skill.summary())))?;
        Ok(SkillPage { skills, next })
    }

    fn remove(name: String) -> Result<Summary> {
        refuse_in_background("remove a skill")?;
        let skill = Skill::load(&name)?;
        skill.owner.check(&format!("The skill {}", skill.name))?;
        let users = paging::first(AGENTS.by("skill").equals(&skill.name), 20)?;
        if !users.is_empty() {
            let names: Vec<_> = users.into_iter().map(|agent| agent.profile.name).collect();
            let message =
                format!("These agents have the skill: {}. Take it from them with agent.update.", names.join(", "));
            return Err(Error::conflict(message));
        }
        skill.delete_pages()?;
        SKILLS.delete(&skill.name)?;
        ledger::summarize(&format!("Removed the skill {}", skill.name));
        Ok(skill.summary())
    }
}

fn check_files(text: &str, files: &[File]) -> Result<()> {
    check_count("files", files.len(), limits::SKILL_FILES)?;
    let (bytes, most) = (text.len() + files.iter().map(|file| file.text.len()).sum::<usize>(), limits::SKILL_BYTES);
    if bytes > most {
        return Err(Error::invalid_argument(format!(
            "The skill and its files take {bytes} bytes; the limit is {most}."
        )));
    }
    for (index, File { path, .. }) in files.iter().enumerate() {
        let is_plain = path.len() <= PATH_BYTES && path.split('/').all(|part| !matches!(part, "" | "." | ".."));
        if !is_plain || path == "SKILL.md" || files[..index].iter().any(|other| other.path == *path) {
            let path = quoted(path);
            return Err(Error::invalid_argument(format!(
                "files has {path}. Give each its own path, such as docs/api.md."
            )));
        }
    }
    Ok(())
}

fn check_has(agent: &Agent, name: &str) -> Result<()> {
    let skills = &agent.profile.skills;
    let refusal = || Error::denied(format!("{} is not among your skills: [{}].", quoted(name), skills.join(", ")));
    skills.contains(&name.to_ascii_lowercase()).then_some(()).ok_or_else(refusal)
}

pub(crate) fn use_skill(agent: &Agent, Wanted { skill, file, part }: Wanted) -> Result<String> {
    check_has(agent, &skill)?;
    let skill = Skill::load(&skill)?;
    let text = skill.text(file.as_deref())?;
    let (part, parts) = (part.unwrap_or(1).max(1), text.len().div_ceil(PART_BYTES).max(1));
    if part > parts {
        return Err(Error::invalid_argument(format!("part is {part}, and the last is {parts}.")));
    }
    let [start, end] = [part - 1, part].map(|index| text.floor_char_boundary(index * PART_BYTES));
    let mut shown = text[start..end].to_owned();
    if part < parts {
        shown += &format!("\n\n[This is part {part} of {parts}. Call use_skill with `part` for the rest.]");
    }
    if file.is_none() && part == 1 && !skill.files.is_empty() {
        let files = skill.files.join(", ");
        shown += &format!("\n\n[Load its files with use_skill and `file`: {}]", limits::clip(&files, 3_000));
    }
    Ok(shown)
}
