//! JavaScript writes half of a UTF-16 pair into JSON as an escape, which no Rust string can hold.

/// Returns whether there was one.
pub(super) fn mend_surrogates(json: &mut String) -> bool {
    const ESCAPE: usize = r"\ud83d".len();
    let unit = |json: &str, at: usize| u16::from_str_radix(json.get(at..at + ESCAPE)?.strip_prefix(r"\u")?, 16).ok();
    let (mut at, mut mended) = (0, false);
    while let Some(found) = json[at..].find('\\') {
        at += found;
        at += match (unit(json, at), unit(json, at + ESCAPE)) {
            (Some(0xD800..=0xDBFF), Some(0xDC00..=0xDFFF)) => 2 * ESCAPE,
            (Some(0xD800..=0xDFFF), _) => {
                json.replace_range(at..at + ESCAPE, r"\ufffd");
                mended = true;
                ESCAPE
            }
            _ if json[at..].starts_with(r"\\") => 2,
            _ => 1,
        };
    }
    mended
}
