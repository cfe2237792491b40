//! Each way out of a scope wipes a secret exactly once, and leaves those outside it whole.

use secretbuf::testing::{Wipe, WipeRecorder, record_wipes};
use secretbuf::{SecretBuf, sync};
use std::cell::{Cell, RefCell};
use std::future::pending;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::mpsc::{self, Sender};
use std::task::{Context, Waker};
use std::thread;

/// Its number can be read from its capacity and from its bytes.
fn key(number: u8) -> SecretBuf {
    SecretBuf::from(vec![number; 16 * usize::from(number)])
}

fn numbers(wipes: &[Wipe]) -> Vec<usize> {
    wipes.iter().map(|wipe| wipe.capacity() / 16).collect()
}

fn wiped_by(action: impl FnOnce()) -> Vec<usize> {
    numbers(&record_wipes(action))
}

fn panics(action: impl FnOnce()) {
    assert!(catch_unwind(AssertUnwindSafe(action)).is_err());
}

fn fail() -> ! {
    resume_unwind(Box::new(()))
}

#[track_caller]
fn assert_whole(secret: &SecretBuf, number: u8) {
    assert_eq!(
        secret.expose_secret(),
        vec![number; 16 * usize::from(number)]
    );
}

#[test]
fn the_control_a_forgotten_secret_is_not_recorded() {
    assert_eq!(wiped_by(|| std::mem::forget(key(1))), [0; 0]);
}

#[test]
fn scope_end_an_ignored_result_and_assignment() {
    assert_eq!(
        wiped_by(|| {
            let _first = key(1);
            let _second = key(2);
        }),
        [2, 1]
    );
    assert_eq!(wiped_by(|| _ = Ok::<_, ()>(key(1))), [1]);
    let mut held = key(1);
    assert_eq!(wiped_by(|| held = key(2)), [1]);
    assert_whole(&held, 2);
}

#[test]
fn an_early_return_and_each_question_mark() {
    fn steps(stop_at: u8) -> Result<SecretBuf, ()> {
        let step = |number| {
            if number == stop_at {
                Err(())
            } else {
                Ok(key(number))
            }
        };
        let _first = step(1)?;
        let _second = step(2)?;
        let [_third, fourth] = [step(3)?, step(4)?];
        if stop_at == 5 {
            return Err(());
        }
        Ok(fourth)
    }
    let expected: [&[usize]; 6] = [&[], &[1], &[2, 1], &[3, 2, 1], &[4, 3, 2, 1], &[3, 2, 1]];
    for (stop_at, expected) in (1..).zip(expected) {
        let mut result = Err(());
        assert_eq!(wiped_by(|| result = steps(stop_at)), expected);
        result.iter().for_each(|fourth| assert_whole(fourth, 4));
    }
}

#[test]
fn a_panic_across_frames() {
    fn descend(_moved_in: SecretBuf, depth: u8) {
        if depth == 4 {
            panic!("on purpose");
        }
        descend(key(depth + 1), depth + 1);
    }
    assert_eq!(wiped_by(|| panics(|| descend(key(1), 1))), [4, 3, 2, 1]);
}

#[test]
fn a_resumed_panic_and_a_panic_in_a_handler() {
    let handlers: [fn(Box<dyn std::any::Any + Send>); 2] =
        [|payload| resume_unwind(payload), |_| panic!("on purpose")];
    for handler in handlers {
        let work = || {
            let _outer = key(1);
            let payload = catch_unwind(|| {
                let _inner = key(2);
                fail()
            })
            .unwrap_err();
            let _in_handler = key(3);
            handler(payload);
        };
        assert_eq!(wiped_by(|| panics(work)), [2, 3, 1]);
    }
}

#[test]
fn a_secret_that_is_the_panics_payload() {
    let mut payload = None;
    assert_eq!(
        wiped_by(|| payload = catch_unwind(|| resume_unwind(Box::new(key(1).into_sync()))).err()),
        [0; 0]
    );
    assert_whole(
        payload
            .as_ref()
            .unwrap()
            .downcast_ref::<sync::SecretBuf>()
            .unwrap()
            .as_local(),
        1,
    );
    assert_eq!(wiped_by(|| drop(payload)), [1]);
}

#[test]
fn nested_catches_wipe_what_moved_in_and_keep_what_is_outside() {
    let (outside, moved_in, rescued) = (key(1), key(2), Cell::new(None));
    let outer = || {
        let (middle, moved_deeper) = (key(3), key(4));
        let inner = || {
            let _owned = moved_deeper;
            assert_whole(&outside, 1);
            rescued.set(Some(key(5)));
            fail()
        };
        assert_eq!(wiped_by(|| panics(inner)), [4]);
        assert_whole(&middle, 3);
        let _owned = moved_in;
        fail()
    };
    assert_eq!(wiped_by(|| panics(outer)), [4, 2, 3]);
    assert_whole(&outside, 1);
    assert_whole(&rescued.take().unwrap(), 5);
}

#[test]
fn a_future_that_is_cancelled_before_or_after_it_starts() {
    for (polls, expected) in [(0, &[1][..]), (1, &[2, 1])] {
        let work = async |_argument: SecretBuf| {
            let _local = key(2);
            pending::<()>().await;
        };
        let mut future = Box::pin(work(key(1)));
        for _ in 0..polls {
            assert!(
                future
                    .as_mut()
                    .poll(&mut Context::from_waker(Waker::noop()))
                    .is_pending()
            );
        }
        assert_eq!(wiped_by(|| drop(future)), expected);
    }
}

#[tokio::test]
async fn a_future_that_loses_a_race_or_is_aborted() {
    let forever = async |number| {
        let _held = key(number).into_sync();
        pending::<()>().await;
    };
    let recorder = WipeRecorder::start();
    let winner = tokio::select! {
        biased;
        () = forever(1) => unreachable!(),
        winner = async { key(2) } => winner,
    };
    assert_eq!(numbers(&recorder.wipes()), [1]);
    let task = tokio::spawn(forever(3));
    tokio::task::yield_now().await;
    task.abort();
    assert!(task.await.unwrap_err().is_cancelled());
    assert_eq!(numbers(&recorder.wipes()), [1, 3]);
    assert_whole(&winner, 2);
}

/// Sends the wipes of its thread since it was made.
struct Reporter(WipeRecorder, Sender<Vec<usize>>);

impl Drop for Reporter {
    fn drop(&mut self) {
        self.1.send(numbers(&self.0.wipes())).unwrap();
    }
}

#[test]
fn an_uncaught_panic_on_another_thread() {
    let (sender, reports) = mpsc::channel();
    let moved_in = key(1).into_sync();
    let thread = thread::spawn(|| {
        let _reporter = Reporter(WipeRecorder::start(), sender);
        let _held = (moved_in, key(2));
        panic!("on purpose");
    });
    assert!(thread.join().is_err());
    assert_eq!(reports.recv().unwrap(), [1, 2]);
}

#[test]
fn a_secret_in_a_thread_local() {
    thread_local!(static HELD: RefCell<Option<(SecretBuf, Reporter)>> = const { RefCell::new(None) });
    let (sender, reports) = mpsc::channel();
    thread::spawn(|| HELD.set(Some((key(1), Reporter(WipeRecorder::start(), sender)))))
        .join()
        .unwrap();
    assert_eq!(reports.recv().unwrap(), [1]);
}

#[test]
fn an_uncaught_panic_on_the_main_thread() {
    let compiler = secretbuf_tests::compiler::Compiler::new(env!("CARGO_TARGET_TMPDIR"));
    let source = r#"
        struct Reporter(secretbuf::testing::WipeRecorder);
        impl Drop for Reporter {
            fn drop(&mut self) { eprintln!("{} wipes", self.0.wipes().len()) }
        }
        fn main() {
            let _reporter = Reporter(secretbuf::testing::WipeRecorder::start());
            let _key = secretbuf::SecretBuf::random(32);
            panic!("on purpose");
        }"#;
    let errors = compiler
        .build_and_run("main_panics", &compiler.save("main_panics", source), &[])
        .unwrap_err();
    assert!(
        errors.contains("thread 'main'") && errors.ends_with("\n1 wipes\n"),
        "{errors}"
    );
}
