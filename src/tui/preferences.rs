//! How the workbench looks: from flags, a config file, or else the environment.

use std::io::Write;
use std::path::PathBuf;

use etcetera::BaseStrategy;
use serde::{Deserialize, Serialize};

use super::widgets::{Colours, DARK, LIGHT, Marks, Theme};
use crate::error::{Error, Result};
use crate::{system, text};

/// Each preference's name, values and meaning.
pub const PREFERENCES: &[(&str, &[&str], &str)] = &[
    ("colors", &["auto", "truecolor", "256", "16", "none"], "How many colours the terminal has"),
    (
        "background",
        &["auto", "dark", "light"],
        "The terminal's background, if it does not say; regions are tinted to suit it",
    ),
    ("plots", &["auto", "braille", "blocks", "ascii"], "What plots are drawn with; ascii makes the whole screen ASCII"),
    ("mouse", &["on", "off"], "Whether the workbench takes the mouse; off leaves it for selecting text"),
];

/// Values by name. Whatever is absent is automatic.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Preferences(std::collections::BTreeMap<String, String>);

fn path() -> Option<PathBuf> {
    Some(etcetera::choose_base_strategy().ok()?.config_dir().join("marginscope/config.toml"))
}

impl Preferences {
    pub fn set(&mut self, name: &str, value: &str) -> Result<()> {
        let unknown = || {
            Error::usage(format!(
                "there is no preference {name}.{}",
                text::suggestion(name, PREFERENCES.iter().map(|known| known.0))
            ))
        };
        let (_, values, _) = PREFERENCES.iter().find(|known| known.0 == name).ok_or_else(unknown)?;
        if !values.contains(&value) {
            return Err(Error::usage(format!(
                "{name} must be one of {}, not {}.",
                values.join(", "),
                text::quoted(value)
            )));
        }
        self.0.insert(name.into(), value.into());
        Ok(())
    }

    fn get(&self, name: &str) -> &str {
        self.0.get(name).map_or("auto", String::as_str)
    }

    pub fn overlay(&mut self, other: &Self) {
        self.0.extend(other.0.clone());
    }

    /// The config file's, if there is one.
    pub fn stored() -> Result<Self> {
        let Some((path, content)) = path().and_then(|path| Some((path.clone(), std::fs::read_to_string(path).ok()?)))
        else {
            return Ok(Self::default());
        };
        let unusable = |why: &str| Error::data(format!("{} is not used: {}", path.display(), why.trim()));
        let mut checked = Self::default();
        let read = toml::from_str::<Self>(&content).map_err(|error| unusable(error.message()))?;
        read.0
            .iter()
            .try_for_each(|(name, value)| checked.set(name, value))
            .map_err(|error| unusable(&error.to_string()))?;
        Ok(checked)
    }

    /// Adds these to the config file.
    pub fn store(&self) -> Result<()> {
        let mut all = Self::stored()?;
        let path = path().ok_or_else(|| Error::data("there is no home folder to keep preferences in"))?;
        all.overlay(self);
        path.parent().map(std::fs::create_dir_all).transpose().map_err(|error| system::cannot_write(&path, &error))?;
        system::write_atomically(&path, |file| {
            file.write_all(toml::to_string(&all).map_err(std::io::Error::other)?.as_bytes())
        })
    }

    pub fn wants_mouse(&self) -> bool {
        self.get("mouse") != "off"
    }

    /// `detected`, with whatever has been chosen in its place.
    pub fn theme(&self, detected: Theme) -> Theme {
        Theme {
            colours: match self.get("colors") {
                "truecolor" => Colours::True,
                "256" => Colours::Indexed,
                "16" => Colours::Basic,
                "none" => Colours::None,
                _ => detected.colours,
            },
            background: match self.get("background") {
                "dark" => Some(DARK),
                "light" => Some(LIGHT),
                _ => detected.background,
            },
            marks: match self.get("plots") {
                "braille" => Marks::Braille,
                "blocks" => Marks::Blocks,
                "ascii" => Marks::Ascii,
                _ => detected.marks,
            },
        }
    }

    /// The environment outranks the file where the file's choice would be unreadable or unwelcome.
    pub fn yield_to(&mut self, detected: Theme) {
        self.0.retain(|name, _| {
            !(name == "colors" && detected.colours == Colours::None
                || name == "plots" && detected.marks == Marks::Ascii)
        });
    }
}

/// What the environment says of the terminal.
pub fn detect(variable: impl Fn(&str) -> Option<String>) -> Theme {
    let filled = |name: &str| variable(name).filter(|value| !value.is_empty());
    let term = filled("TERM").unwrap_or_default();
    let locale = ["LC_ALL", "LC_CTYPE", "LANG"].into_iter().find_map(filled).unwrap_or_default().to_lowercase();
    let background = filled("COLORFGBG").and_then(|pair| pair.rsplit(';').next()?.parse::<u8>().ok());
    // A vt100 or vt220 has no colours, but vte is a modern emulator.
    let is_dec_terminal = term.strip_prefix("vt").is_some_and(|model| model.starts_with(|c: char| c.is_ascii_digit()));
    Theme {
        colours: match filled("COLORTERM").as_deref() {
            _ if filled("NO_COLOR").is_some() || is_dec_terminal => Colours::None,
            Some("truecolor" | "24bit") => Colours::True,
            _ if ["256", "direct", "kitty", "alacritty", "ghostty", "foot"].iter().any(|sign| term.contains(sign)) => {
                Colours::Indexed
            }
            _ => Colours::Basic,
        },
        background: background.map(|colour| if matches!(colour, 7 | 9..=15) { LIGHT } else { DARK }),
        marks: match term.as_str() {
            _ if !locale.contains("utf-8") && !locale.contains("utf8") => Marks::Ascii,
            // The Linux console's fonts have no Braille.
            "linux" => Marks::Blocks,
            _ => Marks::Braille,
        },
    }
}
