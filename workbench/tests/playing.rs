//! Programs as a player meets them: through the controls, and with the files beside them.

use std::path::Path;
use std::sync::{Arc, Mutex};

use workbench::play::{Controls, HostKey, Pad};
use workbench::{FrontEnd, Home, Launch, MemoryFiles, Session, Settings, Setup, Step};

/// Shows the joysticks and the key that is down.
const STICKS: &str = "1 !XB99 --pace off
10 CALL JOYST(1,X,Y):: CALL JOYST(2,U,V):: CALL KEY(1,F,S):: CALL KEY(0,K,S)
20 DISPLAY AT(1,1):X;Y;U;V;F=18;K :: IF K<>81 THEN 10
25 CALL KEY(0,K,S):: IF S THEN 25
30 ACCEPT AT(2,1)SIZE(9):A$ :: DISPLAY AT(1,1):\"[\";A$;\"]\"\n40 GOTO 40";

fn start(files: &MemoryFiles, text: &str) -> Session {
    let path = Path::new("games/game.bas");
    files.write(path, text);
    let setup = Setup { home: Some(Home::beside(path)), ..Setup::default() };
    Launch::open(files, path, &Settings::default(), setup, &mut Vec::new()).unwrap().start(files).unwrap()
}

fn words(session: &Session) -> String {
    session.screen().split_whitespace().collect::<Vec<_>>().join(" ")
}

struct Player(Session, Controls);

impl Player {
    fn of(text: &str, bindings: &[&str]) -> Player {
        let bindings: Vec<_> = bindings.iter().map(|binding| binding.parse().unwrap()).collect();
        let mut player = Player(start(&MemoryFiles::default(), text), Controls::new(&bindings));
        player.hold("");
        player
    }

    /// Holds these keys and no others for a second, and gives the screen.
    fn hold(&mut self, names: &str) -> String {
        let Player(session, controls) = self;
        controls.release_all();
        for name in names.split_whitespace() {
            controls.key_down(HostKey::named(name).unwrap(), None);
            controls.text(&name.replace("Space", " ").replace("Numpad", "").replace("Tab", "\t"));
        }
        for _ in 0..if names.len() == 1 { 20 } else { 60 } {
            let keys = controls.next_frame(session.take_scan());
            session.console.set_keyboard(keys);
            session.advance(None).unwrap();
        }
        words(session)
    }
}

#[test]
fn the_arrows_are_the_joystick_alone_while_it_is_read_and_then_the_cursor_again() {
    let mut player = Player::of(STICKS, &[]);
    assert_eq!(player.hold("Left"), "-4 0 0 0 0 -1");
    assert_eq!(player.hold("Left Up Space"), "-4 4 0 0 0 32");
    assert_eq!(player.hold("Numpad6 Numpad2 Tab"), "0 0 4 -4 -1 -1");
    player.hold("Q");
    for keys in ["", "A", "B"] {
        player.hold(keys);
    }
    player.1.key_down(HostKey::named("Left").unwrap(), None);
    player.hold("C");
    assert!(player.hold("Enter").starts_with("[AC]"), "{}", words(&player.0));
}

#[test]
fn the_arrows_steer_a_game_that_reads_only_the_left_half_of_the_keyboard() {
    let mut player = Player::of("10 CALL KEY(1,K,S):: DISPLAY AT(1,1):K :: GOTO 10", &[]);
    assert_eq!([player.hold("Left"), player.hold("Up"), player.hold("Tab")], ["2", "5", "18"]);
}

#[test]
fn keys_and_buttons_can_be_given_other_jobs() {
    let mut player = Player::of(STICKS, &["Space=fire1", "w=up2", "Up=e", "Button2=enter"]);
    assert_eq!(player.hold("Space W"), "0 0 0 4 -1 -1");
    assert_eq!(player.hold("Up"), "0 0 0 0 0 69");
    player.1.pads = vec![Pad { joystick: 1, x: -0.9, y: 0.2, buttons: 2 }, Pad { buttons: 1 << 20, ..Pad::default() }];
    assert_eq!(player.hold(""), "0 0 -4 0 -1 13");
    player.1.is_swapped = true;
    assert_eq!(player.hold("Down"), "-4 0 0 -4 0 13");
    for bad in ["Space", "Nothing=up1", "A=up3", "A=", "A=é", "Button33=a"] {
        assert!(bad.parse::<workbench::play::Binding>().is_err(), "{bad}");
    }
}

#[test]
fn a_step_holds_keys_and_joysticks_through_the_steps_that_follow() {
    let mut session = start(&MemoryFiles::default(), STICKS);
    let mut after = |steps: &str| {
        session.steps(&steps.split(' ').map(|step| step.parse().unwrap()).collect::<Vec<Step>>()).unwrap();
        words(&session)
    };
    assert_eq!(after("hold:right1+up2+fire1+A sleep:1"), "4 0 0 4 -1 65");
    assert_eq!(after("hold:down1 type:Z sleep:1"), "0 -4 0 0 0 -1");
    assert_eq!(after("release sleep:1"), "0 0 0 0 0 -1");
}

fn run(files: &MemoryFiles, text: &str) -> (String, Vec<String>) {
    struct Listener(Arc<Mutex<Vec<String>>>);
    impl FrontEnd for Listener {
        fn warn(&mut self, text: &str) {
            self.0.lock().unwrap().push(text.into());
        }
    }
    let (mut session, warnings) = (start(files, text), Arc::default());
    session.front_end = Box::new(Listener(Arc::clone(&warnings)));
    session.run_to_end().unwrap();
    session.finish().unwrap();
    let warnings = warnings.lock().unwrap().clone();
    (words(&session), warnings)
}

#[test]
fn a_high_score_is_kept_and_no_neighbour_is_changed() {
    let files = MemoryFiles::default();
    files.write("games/scores", "7\n");
    let game = "10 OPEN #1:\"DSK1.SCORES\",INPUT :: INPUT #1:A :: CLOSE #1 :: PRINT A
20 OPEN #1:\"DSK1.SCORES\",OUTPUT :: PRINT #1:A+1 :: CLOSE #1";
    assert_eq!([run(&files, game).0, run(&files, game).0], ["7", "8"]);
    let deleting = "10 DELETE \"DSK1.SCORES\" :: OPEN #1:\"DSK1.SCORES\",INPUT";
    assert_eq!(run(&files, deleting).1, ["DSK1.SCORES is not in games or games/game.saves"]);
    assert_eq!(files.get("games/scores").unwrap(), b"7\n");
}

#[test]
fn a_program_may_keep_data_under_its_own_name() {
    let files = MemoryFiles::default();
    let game = "10 OPEN #1:\"DSK1.GAME\",INTERNAL,APPEND,VARIABLE :: PRINT #1:5 :: CLOSE #1 :: PRINT \"SAVED\"";
    assert_eq!(run(&files, game), ("SAVED".into(), Vec::new()));
    assert_eq!(files.paths(), ["games/game.bas", "games/game.saves/GAME"].map(Path::new));
}
