//! `plugins/weather`: an operation that a user adds, run against servers on loopback.

use serde_json::{Value, json};

use crate::harness::Witmoot;
use crate::http_server::Server;

const MANIFEST: &str = include_str!("../../plugins/weather/plugin.toml");
const PLACE: &str = r#"{"results": [{"name": "Lisbon", "latitude": 38.72, "longitude": -9.14}]}"#;
const FORECAST: &str = r#"{"current": {"time": "2030-01-01T12:00", "temperature_2m": 14.5, "weather_code": 61}}"#;

#[test]
fn finds_the_city_and_reads_its_weather() {
    let (geocoding, forecast) = (Server::answering("200 OK", PLACE), Server::answering("200 OK", FORECAST));
    let witmoot = install(MANIFEST, &geocoding, &forecast);
    let report = witmoot.result("tb.weather.getCurrent({ city: 'São Tomé&count=9#/ \\r\\n北' })");
    assert_eq!(report, json!({ "temperature": 14.5, "conditions": "light rain" }));
    assert_eq!(geocoding.targets(), ["/v1/search?name=S%C3%A3o+Tom%C3%A9%26count%3D9%23%2F+%0D%0A%E5%8C%97&count=1"]);
    assert_eq!(
        forecast.targets(),
        ["/v1/forecast?latitude=38.72&longitude=-9.14&current=temperature_2m%2Cweather_code"]
    );
}

#[test]
fn answers_under_the_hub_too() {
    let (geocoding, forecast) = (Server::answering("200 OK", PLACE), Server::answering("200 OK", FORECAST));
    let report = install(MANIFEST, &geocoding, &forecast).result("tb.hub.weather.getCurrent({ city: 'Lisbon' })");
    assert_eq!(report["temperature"], 14.5);
}

#[test]
fn is_not_built_in() {
    let plugins =
        Witmoot::new().result("[...new Set((await tb.catalog).operations.map((it) => it.name.split('.')[0]))]");
    let plugins = plugins.as_array().unwrap();
    assert!(plugins.contains(&json!("thought")) && !plugins.contains(&json!("weather")), "{plugins:?}");
}

#[test]
fn reaches_no_origin_that_its_manifest_leaves_out() {
    let (geocoding, forecast) = (Server::answering("200 OK", PLACE), Server::answering("200 OK", FORECAST));
    let manifest = MANIFEST.replace(r#""{base-url}", "#, "");
    let error = failure(&install(&manifest, &geocoding, &forecast), "Lisbon");
    assert_eq!(error["code"], "denied");
    assert!(error["message"].as_str().unwrap().contains(&forecast.url), "{error}");
    assert_eq!((geocoding.targets().len(), forecast.targets().len()), (1, 0));
}

#[test]
fn calls_in_promise_all_overlap() {
    let (geocoding, forecast) = (Server::holding(4, "200 OK", PLACE), Server::holding(4, "200 OK", FORECAST));
    let code = "Promise.all([...'abcd'].map(async (city) => (await tb.weather.getCurrent({ city })).temperature))";
    assert_eq!(install(MANIFEST, &geocoding, &forecast).result(code), json!([14.5, 14.5, 14.5, 14.5]));
}

#[test]
fn says_why_it_has_no_report() {
    let elsewhere = Server::answering("200 OK", PLACE);
    let redirect = format!("302 Found\r\nlocation: {}", elsewhere.url);
    for (city, status, body, code, words) in [
        (" ", "200 OK", PLACE, "invalid-argument", "city"),
        ("Atlantis", "200 OK", "{}", "not-found", "Atlantis"),
        ("Lisbon", "503 Service Unavailable", "try later", "unavailable", "503: try later"),
        ("Lisbon", "200 OK", "<html>", "unavailable", "JSON"),
        ("Lisbon", &redirect, "", "unavailable", "302"),
    ] {
        let server = Server::answering(status, body);
        let error = failure(&install(MANIFEST, &server, &server), city);
        assert_eq!(error["code"], code, "{error}");
        assert!(error["message"].as_str().unwrap().contains(words), "{error}");
    }
    assert!(elsewhere.targets().is_empty());
}

/// Both settings point to loopback before anything can run, so no test reaches Open-Meteo.
fn install(manifest: &str, geocoding: &Server, forecast: &Server) -> Witmoot {
    let witmoot = Witmoot::new();
    witmoot.install("weather", manifest, "plugins/weather/wit");
    witmoot.ok(&["plugin", "set", "weather", "geocoding-url", &geocoding.url]);
    witmoot.ok(&["plugin", "set", "weather", "base-url", &format!("{}/", forecast.url)]);
    witmoot
}

fn failure(witmoot: &Witmoot, city: &str) -> Value {
    witmoot.result(&format!(
        "tb.weather.getCurrent({{ city: {city:?} }}).catch(({{ code, message }}) => ({{ code, message }}))"
    ))
}
