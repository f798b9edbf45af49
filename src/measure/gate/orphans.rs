//! Ends what a run leaves behind outside its process group, as daemons and `timeout` do. Only Linux
//! lets a process adopt its descendants.

pub use system::Orphans;

#[cfg(target_os = "linux")]
mod system {
    use procfs_core::{FromRead, process::Stat};
    use rustix::process::{
        self, Pid, Signal, WaitId, WaitIdOptions, WaitOptions, kill_process, waitid, waitpid,
    };
    use std::time::{Duration, Instant};
    use std::{fs, thread};

    const LOOK_EVERY: Duration = Duration::from_millis(10);
    const A_MOMENT: Duration = Duration::from_millis(20);

    pub struct Orphans {
        /// Children that we had before any run, such as the `tee` of `> >(tee log)`.
        inherited: Vec<Pid>,
    }

    impl Orphans {
        /// From now on, a descendant whose parent ends becomes our child.
        pub fn adopt() -> Orphans {
            let _ = process::set_child_subreaper(Some(process::getpid()));
            Orphans {
                inherited: children(),
            }
        }

        /// Call it as a run ends.
        pub fn are_any_running(&self) -> bool {
            if self.all().is_empty() {
                return false;
            }
            // A process closes its output a moment before it is gone.
            thread::sleep(A_MOMENT);
            self.all()
                .into_iter()
                .any(|orphan| matches!(waitpid(Some(orphan), WaitOptions::NOHANG), Ok(None)))
        }

        /// Sends each one SIGTERM, and waits up to `grace` for all to end. Call it between runs.
        pub fn ask_to_end(&self, grace: Duration) {
            let started = Instant::now();
            let mut asked = Vec::new();
            while let orphans @ [_, ..] = &self.all()[..]
                && started.elapsed() < grace
            {
                for &orphan in orphans {
                    if !asked.contains(&orphan) {
                        let _ = kill_process(orphan, Signal::TERM);
                        asked.push(orphan);
                    }
                    let _ = waitpid(Some(orphan), WaitOptions::NOHANG);
                }
                thread::sleep(LOOK_EVERY);
            }
        }

        /// Call it between runs.
        pub fn end_all(&self) {
            // Each one that ends hands its own children on to us.
            let kill = |&orphan: &Pid| kill_process(orphan, Signal::KILL).is_ok();
            let reap = |orphan| waitpid(Some(orphan), WaitOptions::empty());
            while self.all().into_iter().filter(kill).flat_map(reap).count() > 0 {}
        }

        fn all(&self) -> Vec<Pid> {
            children()
                .into_iter()
                .filter(|child| !self.inherited.contains(child))
                .collect()
        }
    }

    fn children() -> Vec<Pid> {
        let only_ask = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
        if waitid(WaitId::All, only_ask).is_err() {
            return Vec::new();
        }
        // Not by `sysinfo`, which raises the limit on open files that the runs would inherit.
        let folders = fs::read_dir("/proc").into_iter().flatten().flatten();
        let all = folders.flat_map(|folder| Stat::from_file(folder.path().join("stat")));
        let ours = all.filter(|stat| stat.ppid == std::process::id() as i32);
        ours.filter_map(|stat| Pid::from_raw(stat.pid)).collect()
    }
}

#[cfg(not(target_os = "linux"))]
mod system {
    pub struct Orphans;

    impl Orphans {
        pub fn adopt() -> Orphans {
            Orphans
        }

        pub fn are_any_running(&self) -> bool {
            false
        }

        pub fn ask_to_end(&self, _grace: std::time::Duration) {}

        pub fn end_all(&self) {}
    }
}
