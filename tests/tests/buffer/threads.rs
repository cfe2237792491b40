//! Secrets that cross threads or outlive one.

use crate::{released_by, storage};
use secretbuf::{SecretBuf, sync};
use std::cell::RefCell;
use std::sync::mpsc;
use std::thread;

#[test]
fn a_secret_outlives_its_thread_and_is_wiped_on_another() {
    let made = thread::spawn(|| Vec::from_iter((1..=200).map(|len| vec![len as u8; len].into())));
    let keys: Vec<sync::SecretBuf> = made.join().unwrap();
    for key in &keys {
        assert_eq!(key.expose_secret(), vec![key.len() as u8; key.len()]);
    }
    let places: Vec<_> = keys.iter().map(storage).collect();
    assert_eq!(released_by(|| drop(keys)), places);
}

#[test]
fn a_thread_locals_destructor_can_use_and_make_secrets() {
    struct Late(SecretBuf, mpsc::Sender<Vec<u8>>);
    impl Drop for Late {
        fn drop(&mut self) {
            self.1
                .send(self.0.duplicate_secret().declassify_copy())
                .unwrap();
        }
    }
    thread_local! {
        static BEFORE_THE_POOL: RefCell<Option<Late>> = const { RefCell::new(None) };
        static AFTER_THE_POOL: RefCell<Option<Late>> = const { RefCell::new(None) };
    }
    let (sender, receiver) = mpsc::channel();
    let worker = thread::spawn(move || {
        BEFORE_THE_POOL.set(None);
        BEFORE_THE_POOL.set(Some(Late(vec![7; 32].into(), sender.clone())));
        AFTER_THE_POOL.set(Some(Late(vec![7; 32].into(), sender)));
    });
    worker.join().unwrap();
    assert_eq!(Vec::from_iter(receiver), [[7; 32]; 2]);
}

/// On Windows a thread ends under the loader's lock, and takes the pool's to return its spares. So
/// nothing under the pool's lock may need the loader's.
#[test]
fn threads_that_end_do_not_deadlock_with_threads_that_map_pages() {
    let (sender, finished) = mpsc::channel();
    for _ in 0..4 {
        let sender = sender.clone();
        thread::spawn(move || {
            for _ in 0..100 {
                let work = || drop([32, 5 << 20].map(sync::SecretBuf::with_capacity));
                thread::spawn(work).join().unwrap();
            }
            sender.send(()).unwrap();
        });
    }
    for _ in 0..4 {
        if finished
            .recv_timeout(std::time::Duration::from_secs(60))
            .is_err()
        {
            // A panic would end this thread, which needs the same lock.
            std::process::abort();
        }
    }
}
