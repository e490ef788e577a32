//! The ways of naming a date in ISO 8601, English, Chinese and Japanese.

use super::{Period, days_later, months_later};
use jiff::civil::Date;

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];
const WEEKDAYS: [&str; 7] = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];
const COUNTS: [&str; 10] = ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"];

/// Words for so many units from now. Where one starts with another, the longer is first. 一 is spelt 1, as its token is.
#[rustfmt::skip]
const NAMED: [(&[&str], Unit, i32); 14] = [
    (&["前天", "1昨日", "おととい"], Unit::Day, -2),
    (&["昨天", "昨日", "昨晚", "昨夜", "きのう"], Unit::Day, -1),
    (&["今天", "今日", "今晚", "今夜", "今朝"], Unit::Day, 0),
    (&["明天", "明日", "あした"], Unit::Day, 1),
    (&["后天", "後天", "明後日"], Unit::Day, 2),
    (&["上个星期", "上星期", "上周", "上週", "先週"], Unit::Week, -1),
    (&["这个星期", "这周", "本周", "本週", "今週"], Unit::Week, 0),
    (&["下个星期", "下星期", "下周", "下週", "来週"], Unit::Week, 1),
    (&["上个月", "上個月", "上月", "先月"], Unit::Month, -1),
    (&["这个月", "這個月", "本月", "今月"], Unit::Month, 0),
    (&["下个月", "下個月", "下月", "来月"], Unit::Month, 1),
    (&["去年", "昨年"], Unit::Year, -1),
    (&["今年"], Unit::Year, 0),
    (&["明年", "来年"], Unit::Year, 1),
];

#[derive(Clone, Copy)]
enum Unit {
    Day,
    Weekend,
    Week,
    Month,
    Year,
}

/// A period, and how many tokens named it.
type Reading = Option<(Period, usize)>;

/// The date that these tokens start with, if any.
pub(super) fn read(tokens: &[&str], today: Date) -> Reading {
    let mut padded = [""; 8];
    padded.iter_mut().zip(tokens).for_each(|(slot, token)| *slot = token);
    let readers = [numeric, english, english_relative, east_asian_relative];
    readers.iter().find_map(|reader| reader(padded, today))
}

fn numeric(tokens: [&str; 8], today: Date) -> Reading {
    let first = number(tokens[0])?;
    let full = |month, day| calendar(Some(year(tokens[0])?), number(month)?, day, today);
    match tokens[1..] {
        ["年", month, "月", day, "日" | "号" | "號", ..] => Some((full(month, number(day))?, 6)),
        ["-", month, "-", day, ..] | ["/", month, "/", day, ..] => Some((full(month, Some(number(day)?))?, 5)),
        ["年", month, "月", ..] => Some((full(month, None)?, 4)),
        ["-", month, ..] if month.len() == 2 => Some((full(month, None)?, 3)),
        ["年", ..] => Some((whole_year(year(tokens[0])?)?, 2)),
        ["月", day, "日" | "号" | "號", ..] => Some((calendar(None, first, number(day), today)?, 4)),
        ["月", ..] => Some((calendar(None, first, None, today)?, 2)),
        _ => None,
    }
}

/// A bare "May" or "2023" may be a name or a number, so each needs a word or number beside it.
fn english(tokens: [&str; 8], today: Date) -> Reading {
    let dated = |month, day, length: usize| {
        let year = year(tokens[length]);
        Some((calendar(year, month, day, today)?, length + usize::from(year.is_some())))
    };
    let day = |token| number(token).filter(|day| (1..=31).contains(day));
    match tokens {
        [first, "of", name, ..] if day(first).is_some() => dated(month(name)?, day(first), 3),
        [first, name, ..] if day(first).is_some() => dated(month(name)?, day(first), 2),
        ["in" | "during" | "of", name, next, ..] if number(next).is_none() && next != "-" => match year(name) {
            Some(year) if !["年", "/"].contains(&next) => Some((whole_year(year)?, 2)),
            _ => dated(month(name)?, None, 2),
        },
        [name, next, ..] if day(next).is_some() => dated(month(name)?, day(next), 2),
        [name, next, ..] if year(next).is_some() => dated(month(name)?, None, 1),
        _ => None,
    }
}

fn english_relative(tokens: [&str; 8], today: Date) -> Reading {
    let count = |word: &str| match word {
        "a" => Some(1),
        _ => number(word).or_else(|| Some(COUNTS.iter().position(|count| *count == word)? as i32 + 1)),
    };
    match tokens {
        ["day", "before", "yesterday", ..] => Some((from_now(Unit::Day, -2, today)?, 3)),
        ["yesterday", ..] => Some((from_now(Unit::Day, -1, today)?, 1)),
        ["last", "night", ..] => Some((from_now(Unit::Day, -1, today)?, 2)),
        ["today" | "tonight", ..] => Some((from_now(Unit::Day, 0, today)?, 1)),
        ["this", "morning" | "afternoon" | "evening", ..] => Some((from_now(Unit::Day, 0, today)?, 2)),
        ["tomorrow", ..] => Some((from_now(Unit::Day, 1, today)?, 1)),
        [many, units, "ago", ..] => Some((from_now(unit(units)?, -count(many)?, today)?, 3)),
        ["last" | "past", many, units, ..] if count(many).is_some() => {
            Some((Period { last: today, ..from_now(unit(units)?, -count(many)?, today)? }, 3))
        }
        // "The last week of June" is not last week.
        [which @ ("last" | "past" | "this" | "next"), name, next, ..] if next != "of" => {
            let steps = i32::from(which == "next") - i32::from(which == "last" || which == "past");
            Some((step(name, steps, today)?, 2))
        }
        _ => None,
    }
}

/// The last, this or the next week, Friday or June.
fn step(name: &str, steps: i32, today: Date) -> Option<Period> {
    let distance = |ahead: i32, cycle: i32| match steps {
        0 => ahead,
        1 => (ahead - 1).rem_euclid(cycle) + 1,
        _ => ahead.rem_euclid(cycle) - cycle,
    };
    if let Some(weekday) = WEEKDAYS.iter().position(|weekday| *weekday == name) {
        return from_now(Unit::Day, distance(weekday as i32 - since_monday(today), 7), today);
    }
    // "This may" is seldom a month.
    match month(name).filter(|_| (name, steps) != ("may", 0)) {
        Some(month) => from_now(Unit::Month, distance(month - i32::from(today.month()), 12), today),
        None => from_now(unit(name).filter(|_| !name.ends_with('s'))?, steps, today),
    }
}

fn east_asian_relative(tokens: [&str; 8], today: Date) -> Reading {
    if tokens[0].is_ascii() && tokens[1].is_ascii() {
        return None;
    }
    let ago = |unit, length| Some((from_now(unit, -number(tokens[0])?, today)?, length));
    let counted = match tokens[1..] {
        ["天" | "日", "前", ..] => ago(Unit::Day, 3),
        ["周" | "週", "前", ..] => ago(Unit::Week, 3),
        ["週", "間", "前", ..] => ago(Unit::Week, 4),
        ["个" | "個", "星", "期", "前", ..] => ago(Unit::Week, 5),
        ["个" | "個" | "ヶ" | "か" | "カ", "月", "前", ..] => ago(Unit::Month, 4),
        ["年", "前", ..] => ago(Unit::Year, 3),
        _ => None,
    };
    counted.or_else(|| {
        let starts = |word: &&&str| word.chars().zip(tokens).all(|(c, token)| token.chars().eq([c]));
        let (word, unit, steps) =
            NAMED.iter().find_map(|(words, unit, steps)| Some((words.iter().find(starts)?, unit, steps)))?;
        let (period, length) = (from_now(*unit, *steps, today)?, word.chars().count());
        // 去年5月 is one date, and so is 上周五.
        match (unit, &tokens[length..]) {
            (Unit::Year, [month, "月", day, mark, ..]) => {
                let day = number(day).filter(|_| ["日", "号", "號"].contains(mark));
                let period = calendar(Some(period.first.year().into()), number(month)?, day, today)?;
                Some((period, length + if day.is_some() { 4 } else { 2 }))
            }
            (Unit::Week, [day @ ("1" | "2" | "3" | "4" | "5" | "6"), ..]) => {
                Some((from_now(Unit::Day, number(day)? - 1, period.first)?, length + 1))
            }
            _ => Some((period, length)),
        }
    })
}

/// The whole day, week, month or year that is so many from today's. A week starts on Monday.
fn from_now(unit: Unit, steps: i32, today: Date) -> Option<Period> {
    let in_week = |day: i32| days_later(today, 7 * steps - since_monday(today) + day);
    let (first, last) = match unit {
        Unit::Day => days_later(today, steps).map(|day| (day, day))?,
        Unit::Weekend => (in_week(5)?, in_week(6)?),
        Unit::Week => (in_week(0)?, in_week(6)?),
        Unit::Month => months_later(today, steps).map(|day| (day.first_of_month(), day.last_of_month()))?,
        Unit::Year => return whole_year(i32::from(today.year()) + steps),
    };
    Some(Period { first, last, has_year: true })
}

fn calendar(year: Option<i32>, month: i32, day: Option<i32>, today: Date) -> Option<Period> {
    let in_year = year.map_or(Some(today.year()), |year| year.try_into().ok())?;
    let first = Date::new(in_year, month.try_into().ok()?, day.unwrap_or(1).try_into().ok()?).ok()?;
    Some(Period { first, last: if day.is_some() { first } else { first.last_of_month() }, has_year: year.is_some() })
}

fn whole_year(year: i32) -> Option<Period> {
    let first = Date::new(year.try_into().ok()?, 1, 1).ok()?;
    Some(Period { first, last: first.last_of_year(), has_year: true })
}

fn since_monday(date: Date) -> i32 {
    date.weekday().to_monday_zero_offset().into()
}

fn number(token: &str) -> Option<i32> {
    if token.len() <= 4 && token.starts_with(|c: char| c.is_ascii_digit()) { token.parse().ok() } else { None }
}

fn year(token: &str) -> Option<i32> {
    number(token).filter(|year| (1900..2200).contains(year))
}

fn month(token: &str) -> Option<i32> {
    let is_named = |name: &&str| *name == token || (token.len() == 3 || token == "sept") && name.starts_with(token);
    Some(MONTHS.iter().position(is_named)? as i32 + 1)
}

fn unit(token: &str) -> Option<Unit> {
    Some(match token.strip_suffix('s').unwrap_or(token) {
        "day" => Unit::Day,
        "weekend" => Unit::Weekend,
        "week" => Unit::Week,
        "month" => Unit::Month,
        "year" => Unit::Year,
        _ => return None,
    })
}
