//! Reads the tables that tell the unwinder what to run when a call panics.

use super::listing::Listing;

pub enum Cleanup {
    /// Go on in this frame, at this line.
    LandingPad(usize),
    /// On Windows: call each of these lines, then leave the frame.
    Funclets(Vec<usize>),
    Abort,
}

/// What happens when the call on line `call` unwinds, or `None` if the table is not understood.
pub fn cleanup<I>(listing: &Listing<I>, call: usize) -> Option<Cleanup> {
    for line in listing.lines[..call].iter().rev() {
        if let Some(table) = line.strip_prefix(".cfi_lsda") {
            return call_site(listing, table.rsplit(' ').next()?, call);
        }
        if let Some(function) = line.strip_prefix(".seh_proc ") {
            return funclets(listing, function, call).map(Cleanup::Funclets);
        }
        if *line == ".cfi_startproc" || line.contains("Lfunc_end") {
            break;
        }
    }
    Some(Cleanup::Funclets(Vec::new()))
}

fn argument(line: &str) -> &str {
    line.rsplit([' ', '\t']).next().unwrap_or(line)
}

/// Each entry is a start, a length, a landing pad and an action, as differences of labels.
fn call_site<I>(listing: &Listing<I>, table: &str, call: usize) -> Option<Cleanup> {
    let lines = listing.lines[listing.label(table)?..].iter();
    let entries: Vec<_> = lines
        .skip_while(|line| !(line.contains("Lcst_begin") && line.ends_with(':')))
        .skip(1)
        .take_while(|line| !line.ends_with(':'))
        .map(|line| argument(line))
        .collect();
    let minuend = |difference: &str| listing.label(difference.split_once('-')?.0);
    for entry in entries.chunks(4) {
        let &[start, len, pad, _] = entry else {
            return None;
        };
        if (minuend(start)?..minuend(len)?).contains(&call) {
            return match pad {
                "0" => Some(Cleanup::Funclets(Vec::new())),
                _ => minuend(pad).map(Cleanup::LandingPad),
            };
        }
    }
    Some(Cleanup::Abort)
}

/// One table gives the state at each label; the other, for each state, the next and a funclet.
fn funclets<I>(listing: &Listing<I>, function: &str, call: usize) -> Option<Vec<usize>> {
    let table = |kind: &str| {
        let start = listing.label(&format!("${kind}${}", function.trim_matches('"')))?;
        let lines = listing.lines[start + 1..].iter();
        let words = lines.take_while(|line| line.starts_with(".long"));
        Some(words.map(|line| argument(line)).collect::<Vec<_>>())
    };
    let label = |word: &str| listing.label(word.rsplit_once("@IMGREL")?.0);
    let Some(states) = table("ip2state") else {
        return Some(Vec::new());
    };
    let actions = table("stateUnwindMap")?;

    let mut state = "-1";
    for entry in states.chunks_exact(2) {
        if label(entry[0])? < call {
            state = entry[1];
        }
    }
    let mut funclets = Vec::new();
    while state != "-1" {
        let entry = actions.chunks_exact(2).nth(state.parse().ok()?)?;
        funclets.push(label(entry[1])?);
        state = entry[0];
    }
    Some(funclets)
}
