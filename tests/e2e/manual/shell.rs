//! Splits a shell block into lines, and decides which of them a test may run.

/// The addresses that the manual gives for the API, the probes and a webhook's receiver. Each is
/// replaced with one of the test's own, and a line that names any other is never run.
pub(super) const ADDRESSES: [&str; 3] =
    ["http://127.0.0.1:50051", "http://127.0.0.1:50052", "http://127.0.0.1:8080"];

/// How the commands begin that are run.
const RUN: &[&str] = &[
    "surefoot ",
    "cat ",
    "head ",
    "mkdir ",
    "sdk/unreal/package ",
    "curl --fail http://127.0.0.1:50052/",
    "psql -h ~/.local/share/surefoot/postgres ",
];

/// How those begin that are never run.
const WITHHELD: &[&[&str]] = &[
    // They go on until they are stopped, or for a minute. The test's own service is a `serve`.
    &["surefoot serve ", "surefoot watch ", "surefoot load "],
    // They build or install for minutes. `scripts/test` covers what they do.
    &["cargo ", "cmake ", "npm ", "pip ", "python ", "scripts/", "target/"],
    // They need a container engine or a cluster, or make secrets for one.
    &["docker ", "kubectl ", "helm ", "openssl ", "tr ", "./make-secrets "],
    // Nothing here installs them.
    &["grpcurl ", "./MyGameServer "],
];

/// What would send a command to a service, a database or a port that is not the test's.
const REDIRECTS: [&str; 6] =
    ["://", "--server", "SUREFOOT_SERVER", "DATABASE_URL", "listen", "LISTEN"];

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Treatment {
    /// It changes the directory or a variable, for the rest of its block.
    Setup,
    Run,
    Withheld,
    /// It is in neither list.
    Unknown,
}

/// What a shell reads before it runs anything, which may be several lines of a page.
pub(super) struct Line {
    pub(super) text: String,
    /// The words of each program that it calls, without the variables that are set before them.
    calls: Vec<Vec<String>>,
}

impl Line {
    pub(super) fn all_in(block: &str) -> Vec<Self> {
        let (mut lines, mut text) = (Vec::new(), String::new());
        for row in block.split_inclusive('\n') {
            text += row;
            let goes_on = row.trim_end().ends_with(['\\', '|']) || shlex::split(&text).is_none();
            if !goes_on {
                lines.push(Self::new(&text));
                text.clear();
            }
        }
        lines.push(Self::new(&text));
        lines.retain(|line| !line.text.is_empty());
        lines
    }

    fn new(text: &str) -> Self {
        let words = shlex::split(text).unwrap_or_else(|| vec!["an unclosed quote".into()]);
        let mut calls = Vec::new();
        for call in words.split(|word| ["|", "||", "&", "&&", ";"].contains(&word.as_str())) {
            let call = match call.iter().position(|word| word.contains("$(")) {
                Some(at) => {
                    let inner = call[at].split("$(").nth(1).unwrap();
                    calls.push(inner.split(' ').map(String::from).collect());
                    &call[..at]
                }
                None => call,
            };
            calls.push(call.iter().skip_while(|word| word.contains('=')).cloned().collect());
        }
        calls.retain(|call: &Vec<String>| !call.is_empty());
        Self { text: text.trim().into(), calls }
    }

    pub(super) fn programs(&self) -> impl Iterator<Item = &str> {
        self.calls.iter().map(|call| call[0].as_str())
    }

    /// The arguments of each, also where Compose runs it in the container of the same name.
    pub(super) fn surefoot_calls(&self) -> impl Iterator<Item = &[String]> {
        self.calls.iter().filter_map(|call| {
            let in_container = call.windows(2).position(|pair| pair == ["surefoot", "surefoot"]);
            let at = in_container.map(|at| at + 1).or((call[0] == "surefoot").then_some(0))?;
            Some(&call[at + 1..])
        })
    }

    pub(super) fn expected_status(&self) -> i32 {
        self.text.split_once(" # ").is_some_and(|it| it.1.contains("exits with 1")).into()
    }

    pub(super) fn treatment(&self) -> Treatment {
        let is_assignment = self.text.split(' ').next().unwrap().contains('=');
        let sets_up = self.programs().any(|program| ["cd", "export"].contains(&program))
            || (is_assignment && self.programs().all(|program| program == "cat"));
        let of_calls = self.calls.iter().map(|call| treatment_of(call)).max();
        let rest = ADDRESSES.iter().fold(self.text.clone(), |text, it| text.replace(it, ""));

        match of_calls.unwrap_or(Treatment::Setup) {
            Treatment::Unknown => Treatment::Unknown,
            _ if REDIRECTS.iter().any(|it| rest.contains(it)) => Treatment::Withheld,
            Treatment::Run if sets_up && self.surefoot_calls().next().is_none() => Treatment::Setup,
            treatment => treatment,
        }
    }
}

fn treatment_of(call: &[String]) -> Treatment {
    let text = call.join(" ") + " ";
    let is_in = |list: &[&str]| list.iter().any(|start| text.starts_with(start));
    let never_ends = is_in(&["surefoot demo "]) && !text.contains(" --once ");

    // Another program could hide behind any of these.
    if text.contains(['`', ';', '|', '&']) || text.contains("<(") {
        Treatment::Unknown
    } else if is_in(&["cd ", "export "]) {
        Treatment::Setup
    } else if never_ends || is_in(&WITHHELD.concat()) {
        Treatment::Withheld
    } else if is_in(RUN) {
        Treatment::Run
    } else {
        Treatment::Unknown
    }
}

#[test]
fn a_line_is_run_only_if_all_of_it_is_known_and_stays_here() {
    use Treatment::{Run, Setup, Unknown, Withheld};

    for (text, expected) in [
        ("surefoot risk \\\n  --json | head -n 3    # a comment", Run),
        ("SUREFOOT_JSON=true surefoot risk", Run),
        ("surefoot webhook add tools http://127.0.0.1:8080/in", Run),
        ("surefoot demo --once", Run),
        ("export SUREFOOT_TOKEN=$(cat admin-token)", Setup),
        ("auth=\"Bearer $(cat admin-token)\"", Setup),
        ("surefoot demo", Withheld),
        ("surefoot serve &", Withheld),
        ("surefoot webhook add tools https://tools.example.com/in", Withheld),
        ("surefoot risk --server surefoot.example.com:50051", Withheld),
        ("cat token |\n  kubectl create secret", Withheld),
        ("surefoot risk && rm -r data", Unknown),
        ("surefoot risk; rm -r data", Unknown),
        ("export KEY=$(wget example.com)", Unknown),
        ("curl --fail example.com", Unknown),
        ("surefoot case advance --reason 'never closed", Unknown),
    ] {
        let treatments = Vec::from_iter(Line::all_in(text).iter().map(Line::treatment));
        assert_eq!(treatments, [expected], "{text}");
    }
}
