//! The manual's tables, held against the tables in the code.

use crate::settings::{Kind, SPECS};
use crate::tui::command_line::COMMANDS;
use crate::tui::keys::BINDINGS;

fn check(page: &str, table: &str, heading: &str, rows: impl Iterator<Item = String>) {
    let path = format!("{}/docs/{page}", env!("CARGO_MANIFEST_DIR"));
    let text = std::fs::read_to_string(&path).unwrap();
    let (before, rest) = text.split_once(&format!("<!-- {table} -->\n")).unwrap();
    let rule = "|---".repeat(heading.matches('|').count() - 1);
    let rows: String = rows.map(|row| row + "\n").collect();
    let wanted =
        format!("{before}<!-- {table} -->\n{heading}\n{rule}|\n{rows}{}", &rest[rest.find("<!-- end -->").unwrap()..]);
    if std::env::var("INSTA_UPDATE").is_ok_and(|value| value == "always") {
        std::fs::write(&path, &wanted).unwrap();
    }
    assert_eq!(std::fs::read_to_string(&path).unwrap(), wanted, "run INSTA_UPDATE=always cargo test");
}

#[test]
fn keys_commands_and_settings_are_listed_as_they_are() {
    let keys = BINDINGS.iter().map(|binding| {
        let command = if binding.command.is_empty() { String::new() } else { format!("`:{}` ", binding.command) };
        format!("| `{}` | {} | {command}|", binding.keys.join("` `"), binding.help)
    });
    check("keys.md", "keys", "| key | does | as a command |", keys);
    let commands =
        COMMANDS.iter().map(|(name, usage, help)| format!("| `:{}` | {help} |", format!("{name} {usage}").trim_end()));
    check("keys.md", "commands", "| command | does |", commands);
    let values = |kind: Kind| if matches!(kind, Kind::Switch) { "none".into() } else { kind.range() };
    let settings = SPECS.iter().map(|spec| format!("| `{}` | {} | {} |", spec.flag(), values(spec.kind), spec.help));
    check("commands.md", "settings", "| flag | value | meaning |", settings);
}
