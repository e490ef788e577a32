//! Splits a text so that dates in any of the languages can be matched as runs of tokens.

use std::borrow::Cow;
use std::ops::Range;

const HAN_DIGITS: &str = "〇一二三四五六七八九";

/// ASCII words, numbers and single other characters, and where each is. Spaces and commas are dropped, as is the
/// ending of "8th". Chinese numerals become digits.
pub(super) fn split(text: &str) -> (Vec<Cow<'_, str>>, Vec<Range<usize>>) {
    let (mut tokens, mut places, mut start) = (Vec::new(), Vec::new(), 0);
    while let Some(first) = text[start..].chars().next() {
        let rest = &text[start..];
        let run = |belongs: fn(char) -> bool| &rest[..rest.find(|c| !belongs(c)).unwrap_or(rest.len())];
        let token = match first {
            'a'..='z' => run(|c| c.is_ascii_alphanumeric()),
            '0'..='9' => run(|c| c.is_ascii_digit()),
            _ if is_han_numeral(first) => run(is_han_numeral),
            _ => &rest[..first.len_utf8()],
        };
        let mut end = start + token.len();
        if first.is_ascii_digit() && ["st", "nd", "rd", "th"].iter().any(|ending| text[end..].starts_with(ending)) {
            end += 2;
        }
        if !first.is_whitespace() && first != ',' {
            tokens.push(if is_han_numeral(first) { han_number(token).into() } else { token.into() });
            places.push(start..end);
        }
        start = end;
    }
    (tokens, places)
}

fn is_han_numeral(c: char) -> bool {
    !c.is_ascii() && (HAN_DIGITS.contains(c) || "零两十".contains(c))
}

/// Both 二十三 and 二〇二三.
fn han_number(numeral: &str) -> String {
    let digit = |c: char| match c {
        '两' => '2',
        _ => HAN_DIGITS.chars().zip('0'..='9').find(|(han, _)| *han == c).map_or('0', |(_, digit)| digit),
    };
    let digits =
        |text: &str, none: &str| if text.is_empty() { none.to_owned() } else { text.chars().map(digit).collect() };
    numeral.split_once('十').map_or_else(|| digits(numeral, ""), |(tens, ones)| digits(tens, "1") + &digits(ones, "0"))
}
