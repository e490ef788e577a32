//! Current weather from Open-Meteo: one request finds the city, and a second reads its weather.

use bindings::exports::example::weather::weather::{Guest, Report};
use serde::Deserialize;
use witmoot_sdk::{Error, Result, http, settings};

witmoot_sdk::plugin!(Weather);
struct Weather;

/// The longest name of a real place has fewer than 200.
const MAX_CITY_CHARS: usize = 200;

impl Guest for Weather {
    fn get_current(city: String) -> Result<Report> {
        let place = locate(city.trim())?;
        let Forecast { current } = request("base-url", "/v1/forecast")?
            .query("latitude", place.latitude)
            .query("longitude", place.longitude)
            .query("current", "temperature_2m,weather_code")
            .send()?
            .json()?;
        Ok(Report { temperature: current.temperature_2m, conditions: conditions(current.weather_code) })
    }
}

#[derive(Deserialize)]
struct Places {
    /// Absent when nothing matches.
    #[serde(default)]
    results: Vec<Place>,
}

#[derive(Deserialize)]
struct Place {
    latitude: f64,
    longitude: f64,
}

#[derive(Deserialize)]
struct Forecast {
    current: Current,
}

#[derive(Deserialize)]
struct Current {
    temperature_2m: f64,
    weather_code: u32,
}

fn locate(city: &str) -> Result<Place> {
    if city.is_empty() || city.chars().count() > MAX_CITY_CHARS {
        return Err(Error::invalid_argument(format!("city must be a name of 1 to {MAX_CITY_CHARS} characters.")));
    }
    let places: Places =
        request("geocoding-url", "/v1/search")?.query("name", city).query("count", 1).send()?.json()?;
    places.results.into_iter().next().ok_or_else(|| {
        Error::not_found(format!("No place is called {city:?}. Check the spelling, and leave out the country."))
    })
}

fn request(setting: &str, path: &str) -> Result<http::Request> {
    Ok(http::get(format!("{}{path}", settings::require(setting)?.trim_end_matches('/'))))
}

/// The WMO weather codes that Open-Meteo reports.
fn conditions(code: u32) -> String {
    let words = match code {
        0 => "clear sky",
        1 => "mainly clear",
        2 => "partly cloudy",
        3 => "overcast",
        45 => "fog",
        48 => "freezing fog",
        51 => "light drizzle",
        53 => "drizzle",
        55 => "dense drizzle",
        56 => "light freezing drizzle",
        57 => "dense freezing drizzle",
        61 => "light rain",
        63 => "rain",
        65 => "heavy rain",
        66 => "light freezing rain",
        67 => "heavy freezing rain",
        71 => "light snow",
        73 => "snow",
        75 => "heavy snow",
        77 => "snow grains",
        80 => "light rain showers",
        81 => "rain showers",
        82 => "violent rain showers",
        85 => "light snow showers",
        86 => "heavy snow showers",
        95 => "thunderstorm",
        96 => "thunderstorm with light hail",
        99 => "thunderstorm with heavy hail",
        _ => return format!("WMO weather code {code}"),
    };
    words.to_owned()
}
