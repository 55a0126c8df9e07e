//! Sets Khronos's verdicts beside the forecast.

use std::collections::BTreeMap;

use super::khronos::Verdict;
use super::lists;

const FORECASTS: [&str; 4] = ["fail", "pass", "skip", "unknown"];

pub struct Pair {
    /// As `executable:test`, after the fault if there is one.
    pub label: String,
    pub test: String,
    pub khronos: Verdict,
    pub forecast: String,
}

impl Pair {
    /// Khronos fails a test of which the forecast gave no warning.
    fn is_missed(&self) -> bool {
        self.khronos == Verdict::Fail && ["pass", "skip"].contains(&&*self.forecast)
    }

    pub fn is_false_pass(&self) -> bool {
        self.is_missed() && lists::own_bug(&self.test).is_none()
    }

    fn remark(&self) -> Option<String> {
        match (self.khronos, &*self.forecast) {
            _ if self.is_false_pass() => Some("FALSE PASS".into()),
            _ if self.is_missed() => {
                lists::own_bug(&self.test).map(|why| format!("their bug: {why}"))
            }
            (Verdict::Pass | Verdict::Skip, "fail") => Some("false alarm".into()),
            (Verdict::Pass | Verdict::Fail, "unknown") => Some("not foreseen".into()),
            _ => None,
        }
    }
}

/// A row for each pair.
pub fn table(pairs: &[Pair]) -> String {
    let row = |pair: &Pair| {
        let (khronos, remark) = (pair.khronos.word(), pair.remark().unwrap_or_default());
        format!("{}\t{khronos}\t{}\t{remark}\n", pair.label, pair.forecast)
    };
    format!("test\tkhronos\tforecast\tremark\n{}", pairs.iter().map(row).collect::<String>())
}

pub fn summary(pairs: &[Pair]) -> String {
    let mut lines: Vec<String> = Vec::new();
    let remarks = pairs.iter().filter_map(|pair| Some((&pair.label, pair.remark()?)));
    lines.extend(remarks.map(|(label, remark)| format!("{label}: {remark}")));
    let mut cut: BTreeMap<&str, usize> = BTreeMap::new();
    for pair in pairs.iter().filter(|pair| pair.khronos == Verdict::Cut) {
        *cut.entry(pair.test.split(':').next().unwrap_or_default()).or_default() += 1;
    }
    lines.extend(cut.iter().map(|(executable, count)| format!("{executable}: {count} cut")));

    let count = |khronos: Verdict, forecast: &str| {
        pairs.iter().filter(|pair| pair.khronos == khronos && pair.forecast == forecast).count()
    };
    lines.push(format!("\nForecast:    {}", FORECASTS.map(|word| format!("{word:>8}")).concat()));
    for khronos in Verdict::ALL {
        let counts = FORECASTS.map(|forecast| format!("{:>8}", count(khronos, forecast)));
        lines.push(format!("Khronos {:<5}{}", khronos.word(), counts.concat()));
    }
    let passed: usize = FORECASTS.map(|forecast| count(Verdict::Pass, forecast)).iter().sum();
    let share = |part: usize| 100.0 * part as f64 / passed.max(1) as f64;
    let (as_pass, as_skip) = (count(Verdict::Pass, "pass"), count(Verdict::Pass, "skip"));
    lines.push(format!(
        "Of the {passed} that Khronos passes, {:.1}% are forecast to pass, and {:.1}% to skip.",
        share(as_pass),
        share(as_skip)
    ));
    lines.join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failure_that_was_forecast_to_pass_or_to_skip_is_a_false_pass() {
        let pair = |khronos, forecast: &str| Pair {
            label: "a:b".into(),
            test: "a:b".into(),
            khronos,
            forecast: forecast.into(),
        };
        let failed = FORECASTS.map(|forecast| pair(Verdict::Fail, forecast).is_false_pass());
        assert_eq!(failed, [false, true, true, false]);
        assert!(!pair(Verdict::Cut, "pass").is_false_pass());
        let text = summary(&FORECASTS.map(|forecast| pair(Verdict::Pass, forecast)));
        assert!(text.contains("a:b: false alarm") && text.contains("25.0% are forecast to pass"));
    }
}
