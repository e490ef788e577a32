//! The cells that a template starts a notebook with.

use crate::document_api::Template;

const SEQUENTIAL_FEYNMAN: &[&str] = &[
    "## 1. Study\n\nGather what is known of the topic. Note each claim with its source, and list your open questions.",
    "## 2. Explain it simply\n\nWrite it for someone new to the field, with no jargon. Give one worked example, in a \
     code cell if it can be run.",
    "## 3. Find the gaps\n\nMark each place where the explanation skips a step, leans on an undefined word or \
     stretches an analogy. Go back to the sources, and rewrite it. Repeat until a reading finds nothing.",
    "## 4. State it exactly\n\nWrite it again for an expert: the definitions, the conditions under which it holds, and \
     the cases in which it fails.",
];

pub(crate) fn markdown(template: Template) -> &'static [&'static str] {
    match template {
        Template::SequentialFeynman => SEQUENTIAL_FEYNMAN,
    }
}
