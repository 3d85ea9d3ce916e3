//! JUnit XML: a test case for each run. A search that was cut short is an error, so that no CI passes it.

use std::io;

use quick_xml::events::{BytesDecl, BytesText, Event};

use super::failure::{explanation, unchecked, verdict_text, warnings};
use super::xml_characters;
use crate::results::{Case, Judgement, Results, Run, Skipped, judge};
use crate::source::Diagnostic;

type Writer = quick_xml::Writer<Vec<u8>>;

/// Whether a file that starts like this is such a report.
pub fn is_junit(start: &[u8]) -> bool {
    start.starts_with(b"<?xml")
        && memchr::memmem::find(start, b"<testsuite name=\"weave\"").is_some()
}

pub fn junit(results: &Results) -> Result<String, Diagnostic> {
    let mut tests = Vec::new();
    for case in &results.cases {
        for (run, (_, judgement)) in case.runs.iter().zip(judge(case)) {
            let problem = match judgement {
                Judgement::AsExpected => None,
                Judgement::Unexpected => Some("failure"),
                Judgement::Incomplete | Judgement::Error => Some("error"),
            };
            let details =
                if problem.is_some() { explanation(results, case, run)? } else { String::new() };
            tests.push(TestCase { case, run, problem, details });
        }
    }
    Ok(report(&tests, &results.skipped))
}

fn report(tests: &[TestCase<'_>], skipped: &[Skipped]) -> String {
    let mut writer = Writer::new_with_indent(Vec::new(), ' ', 2);
    write_report(&mut writer, tests, skipped).expect("writing to memory cannot fail");
    String::from_utf8(writer.into_inner()).expect("only strings were written") + "\n"
}

struct TestCase<'a> {
    case: &'a Case,
    run: &'a Run,
    /// The name of the element that says what went wrong, if anything did.
    problem: Option<&'static str>,
    details: String,
}

fn write_report(
    writer: &mut Writer,
    tests: &[TestCase<'_>],
    skipped: &[Skipped],
) -> io::Result<()> {
    let count = |problem| tests.iter().filter(|test| test.problem == Some(problem)).count();
    // An empty sum of floats is negative zero, which would be printed with its sign.
    let seconds = tests.iter().fold(0.0, |sum, test| sum + test.run.seconds);
    let mut totals = vec![
        ("tests", (tests.len() + skipped.len()).to_string()),
        ("failures", count("failure").to_string()),
        ("errors", count("error").to_string()),
        ("time", format!("{seconds:.3}")),
    ];
    totals.extend((!skipped.is_empty()).then(|| ("skipped", skipped.len().to_string())));
    let totals = totals.iter().map(|(name, value)| (*name, value.as_str()));
    writer.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    writer.create_element("testsuites").with_attributes(totals.clone()).write_inner_content(
        |writer| {
            let suite = writer.create_element("testsuite").with_attribute(("name", "weave"));
            suite.with_attributes(totals).write_inner_content(|writer| {
                tests.iter().try_for_each(|test| write_test_case(writer, test))?;
                skipped.iter().try_for_each(|cell| write_skipped(writer, cell))
            })?;
            Ok(())
        },
    )?;
    Ok(())
}

fn write_skipped(writer: &mut Writer, Skipped { title, because }: &Skipped) -> io::Result<()> {
    let message = xml_characters(because.as_deref().unwrap_or_default());
    writer
        .create_element("testcase")
        .with_attribute(("classname", xml_characters(&title.model).as_str()))
        .with_attribute(("name", xml_characters(&title.to_string()).as_str()))
        .write_inner_content(|writer| {
            let element = writer.create_element("skipped");
            element.with_attribute(("message", message.as_str())).write_empty().map(drop)
        })
        .map(drop)
}

fn write_test_case(writer: &mut Writer, test: &TestCase<'_>) -> io::Result<()> {
    let TestCase { case, run, problem, .. } = *test;
    let name = match &run.search {
        Some(search) => format!("{}: {search}", case.title),
        None => case.title.to_string(),
    };
    let element = writer
        .create_element("testcase")
        .with_attribute(("classname", xml_characters(&case.title.model).as_str()))
        .with_attribute(("name", xml_characters(&name).as_str()))
        .with_attribute(("time", format!("{:.3}", run.seconds).as_str()));
    let remarks = warnings(run) + &unchecked(run);
    if problem.is_none() && remarks.is_empty() {
        return element.write_empty().map(drop);
    }
    element.write_inner_content(|writer| {
        if let Some(problem) = problem {
            writer
                .create_element(problem)
                .with_attribute(("type", run.outcome.verdict.word()))
                .with_attribute(("message", xml_characters(&verdict_text(run)).as_str()))
                .write_text_content(BytesText::new(&xml_characters(&test.details)))?;
        }
        if !remarks.is_empty() {
            let text = xml_characters(&remarks);
            writer.create_element("system-out").write_text_content(BytesText::new(&text))?;
        }
        Ok(())
    })?;
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::{is_junit, report};

    #[test]
    fn a_report_starts_as_those_of_earlier_releases_do() {
        let earlier = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n\
            <testsuites tests=\"0\" failures=\"0\" errors=\"0\" time=\"0.000\">\n  \
            <testsuite name=\"weave\" tests=\"0\" failures=\"0\" errors=\"0\" time=\"0.000\">\n  \
            </testsuite>\n</testsuites>\n";
        assert_eq!(report(&[], &[]), earlier);
        assert!(is_junit(earlier.as_bytes()));
        assert!(!is_junit(earlier.replace("weave", "another").as_bytes()));
    }
}
