//! The dates that a text names, as marks: made-up words that stand for a day or a month in the text index.

mod phrases;
mod tokens;

use crate::words;
use jiff::Span;
use jiff::civil::Date;
use std::ops::Range;

/// A text is read for this many dates, and a memory gets this many marks for them.
const MOST_PERIODS: usize = 8;
const MOST_MARKS: usize = 24;
/// What happened is often told in the week after, and what is planned on the day before.
const TOLD_WITHIN_DAYS: i32 = 7;
const NEAR: f64 = 0.5;
/// A date with no year is most likely the last such. Else it is the next, or one of a few before.
const OTHER_YEARS: [i32; 5] = [1, -1, -2, -3, -4];
const OTHER_YEAR: f64 = 0.8;

/// A stretch of days that a text names.
#[derive(Clone, Copy)]
struct Period {
    first: Date,
    last: Date,
    has_year: bool,
}

pub(crate) struct Sought {
    pub mark: String,
    pub strength: f64,
    /// The period that the query named, in ISO 8601.
    pub period: String,
}

/// For the day of a memory, and for the days that it speaks of, as seen from then.
pub(crate) fn marks(day: Date, value: &str) -> Vec<String> {
    let mut marks = vec![day_mark(day), month_mark(day)];
    for (period, _) in periods(&words::fold(value), day) {
        // Something of "last year" is not of each of its months.
        if period.days().nth(31).is_none() {
            for mark in period.marks().into_iter().chain([month_mark(period.first), month_mark(period.last)]) {
                if !marks.contains(&mark) && marks.len() < MOST_MARKS {
                    marks.push(mark);
                }
            }
        }
    }
    marks
}

/// The marks that a query asks for, the strongest first, and the rest of its text.
pub(crate) fn sought(query: &str, today: Date) -> (Vec<Sought>, String) {
    let mut rest = words::fold(query);
    let mut sought = Vec::new();
    for (mut period, place) in periods(&rest, today).into_iter().rev() {
        rest.replace_range(place, " ");
        if !period.has_year && period.first > today {
            period = period.years_later(-1).unwrap_or(period);
        }
        let mut seek = |marks: Vec<String>, strength: f64, named: Period| {
            sought.extend(marks.into_iter().map(|mark| Sought { mark, strength, period: named.iso() }));
        };
        seek(period.marks(), 1.0, period);
        let after = (1..=TOLD_WITHIN_DAYS).filter_map(|days| days_later(period.last, days));
        seek(days_later(period.first, -1).into_iter().chain(after).map(day_mark).collect(), NEAR, period);
        for other in OTHER_YEARS.iter().filter(|_| !period.has_year).filter_map(|years| period.years_later(*years)) {
            seek(other.marks(), OTHER_YEAR, other);
        }
    }
    sought.sort_by(|one, other| other.strength.total_cmp(&one.strength));
    (sought, rest)
}

/// Each with its place in the text, in order.
fn periods(folded: &str, today: Date) -> Vec<(Period, Range<usize>)> {
    let (tokens, places) = tokens::split(folded);
    let tokens: Vec<&str> = tokens.iter().map(|token| &**token).collect();
    let (mut periods, mut at) = (Vec::new(), 0);
    while at < tokens.len() && periods.len() < MOST_PERIODS {
        let found = phrases::read(&tokens[at..], today);
        periods.extend(found.map(|(period, length)| (period, places[at].start..places[at + length - 1].end)));
        at += found.map_or(1, |(_, length)| length);
    }
    periods
}

fn day_mark(date: Date) -> String {
    format!("0d{}{:02}{:02}", date.year(), date.month(), date.day())
}

fn month_mark(date: Date) -> String {
    format!("0m{}{:02}", date.year(), date.month())
}

fn days_later(date: Date, days: i32) -> Option<Date> {
    date.checked_add(Span::new().try_days(days).ok()?).ok()
}

fn months_later(date: Date, months: i32) -> Option<Date> {
    date.checked_add(Span::new().try_months(months).ok()?).ok()
}

impl Period {
    fn days(self) -> impl Iterator<Item = Date> {
        std::iter::successors(Some(self.first), |day| day.tomorrow().ok()).take_while(move |day| *day <= self.last)
    }

    fn is_months(self) -> bool {
        self.first.day() == 1 && self.last == self.last.last_of_month()
    }

    /// A stretch of more days than there is room for is widened to its months.
    fn marks(self) -> Vec<String> {
        if !self.is_months() && self.days().nth(MOST_MARKS).is_none() {
            return self.days().map(day_mark).collect();
        }
        let months = std::iter::successors(Some(self.last), |month| month.first_of_month().yesterday().ok());
        months.take_while(|month| *month >= self.first).take(MOST_MARKS).map(month_mark).collect()
    }

    fn years_later(self, years: i32) -> Option<Self> {
        let (first, last) = (months_later(self.first, 12 * years)?, months_later(self.last, 12 * years)?);
        Some(Self { first, last: if self.is_months() { last.last_of_month() } else { last }, ..self })
    }

    fn iso(self) -> String {
        if self.first == self.last { self.first.to_string() } else { format!("{}/{}", self.first, self.last) }
    }
}
