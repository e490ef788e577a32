//! Parses a script, forgiving a last expression that JavaScript would read as a statement.

use oxc_allocator::Allocator;
use oxc_ast::ast::{Program, Statement};
use oxc_parser::{ParseOptions, Parser};
use oxc_span::SourceType;

use super::SyntaxError;
use super::edits::next_token;

/// Each guess at where the last expression starts costs a parse.
const MAX_GUESSES: usize = 4;

/// The program's text is `code`, perhaps with a `return` added.
pub(super) fn parse<'a>(arena: &'a Allocator, code: &'a str) -> Result<Program<'a>, SyntaxError> {
    let mut error = match parse_exactly(arena, code) {
        Ok(program) => {
            // `{ a: 1 }` is also a block with a label in it.
            let last = program.body.iter().rfind(|statement| !matches!(statement, Statement::EmptyStatement(_)));
            let Some(Statement::BlockStatement(block)) = last else { return Ok(program) };
            return Ok(parse_returning(arena, code, block.span.start as usize).unwrap_or(program));
        }
        Err(error) => error,
    };
    for start in expression_starts(code, error.offset).into_iter().take(MAX_GUESSES) {
        match parse_returning(arena, code, start) {
            Ok(program) if ends_with_return_at(&program, start) => return Ok(program),
            // The reading that gets furthest is the one that was meant.
            Err(other) if other.offset > error.offset + "return ".len() => error = other,
            _ => {}
        }
    }
    Err(error)
}

fn parse_returning<'a>(arena: &'a Allocator, code: &str, start: usize) -> Result<Program<'a>, SyntaxError> {
    let (before, after) = code.split_at(start);
    parse_exactly(arena, arena.alloc_concat_strs_array([before, "return ", after]))
}

fn ends_with_return_at(program: &Program<'_>, start: usize) -> bool {
    let last = program.body.iter().rfind(|statement| !matches!(statement, Statement::EmptyStatement(_)));
    matches!(last, Some(Statement::ReturnStatement(statement)) if statement.span.start as usize == start)
}

/// Where, up to `limit`, a statement may open with an object literal or a nameless function. The
/// least indented come first, and of those the latest.
fn expression_starts(code: &str, limit: usize) -> Vec<usize> {
    let first = next_token(code, 0) as usize;
    let mut starts = vec![(0, first)];
    for (offset, _) in code.match_indices(['\n', ';']).take_while(|(offset, _)| *offset < limit) {
        let rest = &code[offset + 1..];
        let indent = rest.len() - rest.trim_start_matches([' ', '\t']).len();
        starts.push((indent, offset + 1 + indent));
    }
    starts.retain(|(_, start)| {
        *start <= limit && ["{", "function", "async function"].iter().any(|word| code[*start..].starts_with(word))
    });
    starts.sort_by_key(|(indent, start)| (*indent, usize::MAX - start));
    starts.dedup();
    starts.into_iter().map(|(_, start)| start).collect()
}

/// TypeScript is tried first, because `f<string>(x)` is also a pair of comparisons in JavaScript.
fn parse_exactly<'a>(arena: &'a Allocator, code: &'a str) -> Result<Program<'a>, SyntaxError> {
    parse_as(arena, code, SourceType::ts().with_module(true))
        .or_else(|error| parse_as(arena, code, SourceType::mjs()).map_err(|_| error))
}

pub(super) fn parse_as<'a>(
    arena: &'a Allocator,
    code: &'a str,
    language: SourceType,
) -> Result<Program<'a>, SyntaxError> {
    // QuickJS would report a bad regular expression without its line.
    let options =
        ParseOptions { parse_regular_expression: true, allow_return_outside_function: true, ..ParseOptions::default() };
    let parsed = Parser::new(arena, code, language).with_options(options).parse();
    let Some(diagnostic) = parsed.diagnostics.errors().next() else { return Ok(parsed.program) };
    let label = diagnostic.labels.iter().find(|label| label.primary()).or(diagnostic.labels.iter().next());
    let mut message = diagnostic.message.to_string();
    if let Some(help) = &diagnostic.help {
        message = format!("{}. {help}", message.trim_end_matches('.'));
    }
    Err(SyntaxError::new(code, label.map_or(0, |label| label.offset()), message))
}
