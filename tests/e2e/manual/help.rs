//! Holds a command line against the binary's own help, without running it.

use std::collections::HashMap;

use crate::support::surefoot;

/// The help of each command that has been asked about.
#[derive(Default)]
pub(super) struct Help(HashMap<Vec<String>, String>);

impl Help {
    /// Refuses a command or a flag that there is not. Values may be placeholders.
    pub(super) fn check(&mut self, arguments: &[String]) -> Result<(), String> {
        let mut depth = 0;
        while let Some(word) = arguments.get(depth).filter(|word| !word.starts_with('-')) {
            let Some((_, commands)) = self.of(&arguments[..depth]).split_once("Commands:\n") else {
                break;
            };
            let listed = commands.lines().take_while(|line| !line.is_empty());
            if !listed.flat_map(|line| line.split_whitespace().next()).any(|name| name == word) {
                return Err(format!("there is no command {word}"));
            }
            depth += 1;
        }

        let options = self.of(&arguments[..depth]).lines().map(str::trim_start);
        let options = options.filter(|line| line.starts_with('-'));
        let known = Vec::from_iter(options.flat_map(|line| line.split([' ', ',']).take(3)));
        let names =
            arguments.iter().flat_map(|word| word.trim_matches(['[', ']']).split('=').next());
        match names.filter(|name| name.starts_with("--")).find(|flag| !known.contains(flag)) {
            Some(flag) => Err(format!("there is no flag {flag}")),
            None => Ok(()),
        }
    }

    fn of(&mut self, command: &[String]) -> &str {
        self.0.entry(command.to_vec()).or_insert_with(|| {
            let output = surefoot().arg("help").args(command).output().unwrap();
            String::from_utf8(output.stdout).unwrap()
        })
    }
}

#[test]
fn a_command_or_flag_that_there_is_not_is_noticed() {
    let mut help = Help::default();
    let mut check = |line| help.check(&shlex::split(line).unwrap());

    assert_eq!(check("level upload FILE [--build B] --axes=unreal --help"), Ok(()));
    assert_eq!(check("level delete FILE"), Err("there is no command delete".into()));
    assert_eq!(check("level inspect FILE --build B"), Err("there is no flag --build".into()));
    assert_eq!(check("watch --aft 0"), Err("there is no flag --aft".into()));
}
