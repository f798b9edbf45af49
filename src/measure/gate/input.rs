//! What the runs read on stdin. Whatever is sent to the gate reaches each of them, or it gives no
//! verdict.

use anyhow::{Context, Result, ensure};
use std::fs::{self, File};
use std::io::{self, IsTerminal, Read, Seek};
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::{Arc, OnceLock};
use std::thread;
use std::time::{Duration, Instant};

/// A pipe can be read only once, so its data is held for all runs.
const MAX_PIPED_BYTES: u64 = 1 << 30;
/// A pipe that has been silent for this long is taken for one that a CI runner left open.
const PATIENCE: Duration = Duration::from_secs(5);

pub enum Input {
    Nothing,
    File(PathBuf),
    Bytes(Vec<u8>),
    /// Nothing, as long as nothing comes through the gate's stdin. That may be a script, or have no
    /// end, so it is not passed on unasked.
    UnaskedPipe {
        has_spoken: Arc<OnceLock<bool>>,
        since: Instant,
    },
}

impl Input {
    /// The `named` file, where `-` is the gate's stdin; or else a file that is redirected to that.
    pub fn choose(named: Option<&Path>) -> Result<Input> {
        let stdin = same_file::Handle::stdin().ok();
        let redirected = stdin
            .as_ref()
            .map(same_file::Handle::as_file)
            .filter(|file| is_regular(file));
        match (named, redirected) {
            (Some(path), _) if path != Path::new("-") => {
                Input::named(path).with_context(|| format!("--input {}", path.display()))
            }
            (_, Some(mut file)) => {
                // A `while read` loop around the gate must find the file as it left it.
                let position = file.stream_position()?;
                let input = Input::read(file);
                file.seek(io::SeekFrom::Start(position))?;
                input
            }
            (Some(_), None) => Input::read(io::stdin()),
            (None, None) if io::stdin().is_terminal() => Ok(Input::Nothing),
            (None, None) => {
                let has_spoken = Arc::<OnceLock<bool>>::default();
                let answer = has_spoken.clone();
                thread::spawn(move || answer.set(io::stdin().read_exact(&mut [0]).is_ok()));
                Ok(Input::UnaskedPipe {
                    has_spoken,
                    since: Instant::now(),
                })
            }
        }
    }

    fn named(path: &Path) -> Result<Input> {
        let file = File::open(path)?;
        if is_regular(&file) {
            Ok(Input::File(path.to_owned()))
        } else {
            Input::read(file)
        }
    }

    fn read(source: impl Read) -> Result<Input> {
        let mut bytes = Vec::new();
        source.take(MAX_PIPED_BYTES + 1).read_to_end(&mut bytes)?;
        ensure!(
            bytes.len() as u64 <= MAX_PIPED_BYTES,
            "the input is over 1 GiB; name its file with --input"
        );
        Ok(Input::Bytes(bytes))
    }

    /// For one run. It may keep a file in the `scratch` folder.
    pub(super) fn open(&self, scratch: &Path) -> Result<Stdio> {
        let path = match self {
            Input::Nothing | Input::UnaskedPipe { .. } => return Ok(Stdio::null()),
            Input::File(path) => path,
            Input::Bytes(_) => &scratch.join("input"),
        };
        if let (Input::Bytes(bytes), false) = (self, path.exists()) {
            fs::write(path, bytes).context("cannot keep the input in a temporary file")?;
        }
        Ok(File::open(path)
            .with_context(|| path.display().to_string())?
            .into())
    }

    /// Fails if data has come that the runs did not get.
    pub(super) fn check(&self) -> Result<()> {
        ensure!(
            !matches!(self, Input::UnaskedPipe { has_spoken, .. } if has_spoken.get() == Some(&true)),
            "data is piped into the gate; add `--input -` for every run to read it, or \
             `</dev/null` for none to"
        );
        Ok(())
    }

    /// Whether a slow writer could still send some.
    pub(super) fn may_yet_come(&self) -> bool {
        let Input::UnaskedPipe { has_spoken, since } = self else {
            return false;
        };
        has_spoken.get().is_none() && since.elapsed() < PATIENCE
    }
}

fn is_regular(file: &File) -> bool {
    file.metadata().is_ok_and(|metadata| metadata.is_file())
}
