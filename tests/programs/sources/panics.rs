// Panics that unwind through destructors, are caught, are resumed, and end a thread.
use std::panic;

struct Note(String);

impl Drop for Note {
    fn drop(&mut self) {
        println!("dropped {} while panicking: {}", self.0, std::thread::panicking());
    }
}

#[inline(never)]
#[allow(unconditional_recursion)] // it ends by panicking
fn descend(depth: usize, numbers: &[usize]) -> usize {
    let _note = Note(format!("level {depth}"));
    numbers[depth] + descend(depth + 1, numbers)
}

fn main() {
    panic::set_hook(Box::new(|_| {}));
    let first = panic::catch_unwind(|| descend(0, &[1, 2])).unwrap_err();
    let second = panic::catch_unwind(panic::AssertUnwindSafe(|| panic::resume_unwind(first))).unwrap_err();
    println!("{}", second.downcast_ref::<String>().unwrap());
    println!("{}", std::thread::spawn(|| descend(0, &[])).join().is_err());
}
