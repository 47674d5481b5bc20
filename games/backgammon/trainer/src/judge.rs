//! Error rates from GNU Backgammon's analysis at 2-ply. Nothing here feeds back into training.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

/// The 97.5th percentile of the normal distribution.
const NINETY_FIVE_PERCENT: f64 = 1.96;

#[derive(clap::Args)]
pub struct Options {
    /// The matches. Only the left player, White, is judged
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
}

/// White's errors in one match: the equity lost, in thousandths of normalised equity, and the
/// number of decisions.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Errors {
    lost: f64,
    decisions: f64,
}

impl std::ops::Add for Errors {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { lost: self.lost + other.lost, decisions: self.decisions + other.decisions }
    }
}

pub fn run(options: &Options) -> Result<()> {
    let (mut plays, mut cubes, mut overall) = (Vec::new(), Vec::new(), Vec::new());
    for file in &options.files {
        let [play, cube] =
            analyse(file).with_context(|| format!("cannot judge {}", file.display()))?;
        println!("{}: {}", file.display(), summary(&[play + cube]));
        plays.push(play);
        cubes.push(cube);
        overall.push(play + cube);
    }
    for (name, matches) in [("checker play", plays), ("cube", cubes), ("overall", overall)] {
        println!("{name}: {}", summary(&matches));
    }
    Ok(())
}

fn analyse(file: &Path) -> Result<[Errors; 2]> {
    // gnubg reads a file's name as part of a command, so it gets a copy with a harmless one.
    let folder = tempfile::tempdir()?;
    std::io::copy(&mut File::open(file)?, &mut File::create(folder.path().join("match.mat"))?)?;
    let mut gnubg = Command::new("gnubg")
        .args(["--tty", "--quiet", "--no-rc"])
        .current_dir(&folder)
        .env("LC_ALL", "C")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .context("cannot run gnubg, which must be on PATH (Debian puts it in /usr/games)")?;
    gnubg.stdin.take().context("gnubg takes no input")?.write_all(
        b"set display off\nset threads 1\nset analysis luck off\n\
          set analysis player 1 analyse off\nset analysis movefilter 2 0 0 8 0.16\n\
          import mat match.mat\nanalyse match\nshow statistics match\n",
    )?;
    let output = gnubg.wait_with_output()?;
    let (report, stderr) =
        (String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
    ensure!(output.status.success(), "gnubg ended with {}: {stderr}", output.status);
    let errors = |section, count| read_errors(report.split_once(section)?.1, count);
    let play = errors("Chequerplay statistics", "Unforced moves");
    let cube = errors("Cube statistics", "Close or actual cube decisions");
    let play =
        play.with_context(|| format!("gnubg found no match to analyse in it\n{}", stderr.trim()))?;
    // A match in which nobody could double has no such section.
    Ok([play, cube.unwrap_or(Errors { lost: 0.0, decisions: 0.0 })])
}

fn read_errors(section: &str, count: &str) -> Option<Errors> {
    let left_figure = |label| -> Option<f64> {
        let row = section.lines().find_map(|line| line.strip_prefix(label))?;
        row.split_whitespace().next()?.parse().ok()
    };
    let lost = 1000.0 * left_figure("Error total EMG (MWC)")?.abs();
    Some(Errors { lost, decisions: left_figure(count)? })
}

/// Formats the overall error rate. Its 95% interval takes whole matches as the samples, since
/// errors cluster.
fn summary(matches: &[Errors]) -> String {
    let decisions: f64 = matches.iter().map(|it| it.decisions).sum();
    if decisions == 0.0 {
        return "no decisions".into();
    }
    let rate = matches.iter().map(|it| it.lost).sum::<f64>() / decisions;
    if matches.len() == 1 {
        return format!("{rate:.2} mEMG over {decisions} decisions");
    }
    let count = matches.len() as f64;
    let sum_of_squares: f64 =
        matches.iter().map(|it| (it.lost - rate * it.decisions).powi(2)).sum();
    let margin = NINETY_FIVE_PERCENT * (sum_of_squares * count / (count - 1.0)).sqrt() / decisions;
    format!("{rate:.2} ± {margin:.2} mEMG over {decisions} decisions")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_left_column_is_read() {
        let section = "Unforced moves        10           20\n\
                       Error total EMG (MWC)   -0.250 ( -0.273%)   -0.500 (-14.200%)\n";
        assert_eq!(
            read_errors(section, "Unforced moves"),
            Some(Errors { lost: 250.0, decisions: 10.0 })
        );
        assert_eq!(read_errors(section, "Close or actual cube decisions"), None);
    }

    #[test]
    fn the_interval_comes_from_the_spread_between_matches() {
        let matches = [300.0, 500.0].map(|lost| Errors { lost, decisions: 100.0 });
        assert_eq!(summary(&matches), "4.00 ± 1.96 mEMG over 200 decisions");
    }
}
