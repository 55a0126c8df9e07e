//! The device and the settings of a run, as named values.

use serde_json::{Value, json};

use crate::Manifest;
use crate::text::one_line;

/// Settings that were not given are left out.
pub fn of(manifest: &Manifest) -> Vec<(String, Value)> {
    let device = &manifest.device;
    let identity = [
        ("device", &device.name),
        ("platform", &device.platform),
        ("version", &device.version),
        ("driver", &device.driver),
        ("clproof", &manifest.clproof),
        ("specification", &manifest.specification),
    ];
    let Value::Object(mut settings) = json!(manifest.settings) else {
        unreachable!("settings are a structure")
    };
    settings.remove("allow_all_skipped");
    settings.remove("titles");
    settings.insert("shortfall".into(), json!(manifest.shortfall()));
    let is_given = |value: &Value| ![Value::Null, json!([]), json!({})].contains(value);
    let identity = identity.into_iter().map(|(name, text)| (name.into(), json!(text)));
    identity.chain(settings.into_iter().filter(|(_, value)| is_given(value))).collect()
}

/// A value on one line, with long lists only counted.
pub fn shown(value: &Value) -> String {
    const MOST_LISTED: usize = 10;
    match value {
        Value::Null => "none".into(),
        Value::String(text) => one_line(text.trim()),
        Value::Object(entries) => format!("{} listed", entries.len()),
        Value::Array(items) if items.len() > MOST_LISTED => format!("{} listed", items.len()),
        Value::Array(items) => items.iter().map(shown).collect::<Vec<String>>().join(" "),
        _ => value.to_string(),
    }
}
