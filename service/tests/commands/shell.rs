//! Manners in a shell: completions, colour and closed pipes.

use std::process::Command;

use crate::desk::{Desk, Ran};

/// What Bash offers for the last word of `line`.
fn offered(desk: &Desk, line: &str) -> String {
    let script = r#"source completions.bash
        read -ra COMP_WORDS <<<"$1"
        COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
        $(complete -p surefoot | sed 's/.*-F \([^ ]*\).*/\1/') \
            surefoot "${COMP_WORDS[COMP_CWORD]}" "${COMP_WORDS[COMP_CWORD - 1]}"
        echo -n "${COMPREPLY[*]}""#;
    let mut bash = Command::new("bash");
    bash.args(["-c", script, "bash", line]).current_dir(desk.path());
    Ran::from(bash.output().unwrap()).exits(0).stdout
}

#[test]
fn bash_completes_commands_flags_and_values() {
    let desk = Desk::new();
    desk.write("completions.bash", desk.run("completions bash").exits(0).stdout);

    assert_eq!(offered(&desk, "surefoot sim"), "simulate");
    assert_eq!(offered(&desk, "surefoot level ins"), "inspect");
    assert_eq!(offered(&desk, "surefoot check --pro"), "--profile");
    assert_eq!(offered(&desk, "surefoot check --effects un"), "unreported");
}

#[test]
fn other_shells_have_completions_too() {
    for shell in ["zsh", "fish", "PowerShell", "elvish"] {
        Desk::new().run(&format!("completions {shell}")).exits(0).prints("only-class");
    }
    Desk::new().run("completions csh").exits(2).tells("bash");
}

#[test]
fn no_color_takes_the_colour_out_of_help_and_errors() {
    let desk = Desk::new();
    for arguments in ["--help", "check --levle floor.json"] {
        let is_coloured = |no_color: &str| {
            let mut command = desk.command(arguments);
            command.env("CLICOLOR_FORCE", "1").env("NO_COLOR", no_color);
            let Ran { stdout, stderr, .. } = command.output().unwrap().into();
            (stdout + &stderr).contains('\x1b')
        };
        assert!(is_coloured(""), "{arguments}");
        assert!(!is_coloured("1"), "{arguments}");
    }
}

#[test]
fn a_closed_pipe_ends_a_command_quietly() {
    let desk = Desk::new();
    for arguments in ["--help", "--version", "completions zsh", "level inspect floor.json"] {
        assert_eq!(desk.run_unread(arguments).exits(0).stderr, "", "{arguments}");
    }
}
