//! What `TextEncoder`, `TextDecoder`, `URL` and `URLSearchParams` stand on.

use rquickjs::convert::List;
use rquickjs::{Ctx, Function, Object, Result, TypedArray};
use url::{Url, form_urlencoded, quirks};

use super::Text;

pub(super) fn add_to(native: &Object<'_>) -> Result<()> {
    let ctx = native.ctx();
    native.set("encodeUtf8", Function::new(ctx.clone(), encode_utf8))?;
    native.set("decodeUtf8", Function::new(ctx.clone(), decode_utf8))?;
    native.set("parseUrl", Function::new(ctx.clone(), parse_url))?;
    native.set("changeUrl", Function::new(ctx.clone(), change_url))?;
    native.set("parseQuery", Function::new(ctx.clone(), parse_query))?;
    native.set("formatQuery", Function::new(ctx.clone(), format_query))
}

fn encode_utf8(ctx: Ctx<'_>, text: Text) -> Result<TypedArray<'_, u8>> {
    TypedArray::new_copy(ctx, text.0)
}

fn decode_utf8(array: TypedArray<'_, u8>, fatal: bool) -> Option<String> {
    // SAFETY: no JavaScript runs while the bytes are borrowed, so nothing can detach or change them.
    let bytes = unsafe { array.as_bytes() }.unwrap_or_default();
    if fatal { str::from_utf8(bytes).ok().map(String::from) } else { Some(String::from_utf8_lossy(bytes).into_owned()) }
}

fn parse_url(ctx: Ctx<'_>, text: Text, base: Option<Text>) -> Result<Option<Object<'_>>> {
    let url = match base {
        Some(base) => Url::parse(&base.0).and_then(|base| base.join(&text.0)),
        None => Url::parse(&text.0),
    };
    url.ok().map(|url| parts(ctx, &url)).transpose()
}

fn change_url(ctx: Ctx<'_>, href: Text, part: Text, Text(value): Text) -> Result<Option<Object<'_>>> {
    let Ok(mut url) = Url::parse(&href.0) else { return Ok(None) };
    // The standard has setters ignore a value that does not fit.
    match part.0.as_str() {
        "protocol" => quirks::set_protocol(&mut url, &value).unwrap_or(()),
        "username" => quirks::set_username(&mut url, &value).unwrap_or(()),
        "password" => quirks::set_password(&mut url, &value).unwrap_or(()),
        "host" => quirks::set_host(&mut url, &value).unwrap_or(()),
        "hostname" => quirks::set_hostname(&mut url, &value).unwrap_or(()),
        "port" => quirks::set_port(&mut url, &value).unwrap_or(()),
        "pathname" => quirks::set_pathname(&mut url, &value),
        "search" => quirks::set_search(&mut url, &value),
        "hash" => quirks::set_hash(&mut url, &value),
        _ => return Ok(None),
    }
    parts(ctx, &url).map(Some)
}

fn parts<'js>(ctx: Ctx<'js>, url: &Url) -> Result<Object<'js>> {
    let parts = Object::new(ctx)?;
    for (name, value) in [
        ("href", quirks::href(url)),
        ("origin", &quirks::origin(url)),
        ("protocol", quirks::protocol(url)),
        ("username", quirks::username(url)),
        ("password", quirks::password(url)),
        ("host", quirks::host(url)),
        ("hostname", quirks::hostname(url)),
        ("port", quirks::port(url)),
        ("pathname", quirks::pathname(url)),
        ("search", quirks::search(url)),
        ("hash", quirks::hash(url)),
    ] {
        parts.set(name, value)?;
    }
    Ok(parts)
}

fn parse_query(query: Text) -> Vec<List<(String, String)>> {
    form_urlencoded::parse(query.0.as_bytes()).into_owned().map(List).collect()
}

fn format_query(pairs: Vec<List<(Text, Text)>>) -> String {
    let pairs = pairs.into_iter().map(|List((name, value))| (name.0, value.0));
    form_urlencoded::Serializer::new(String::new()).extend_pairs(pairs).finish()
}
