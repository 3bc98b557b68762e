"""Slurm's commands, as far as submitit uses them. Tasks stay pending until the test starts them."""

import os
import re
import signal
import subprocess
import sys
from pathlib import Path


class Cluster:
    def __init__(self, folder):
        self.folder, self.processes = folder, {}

    def install(self):
        self.folder.mkdir()
        for name in ("sbatch", "sacct", "scancel", "scontrol"):
            self._script(name, f'exec "{sys.executable}" -S "{__file__}" "{self.folder}" {name} "$@"')
        self._script("srun", 'shift 5; exec "$@"')

    def _script(self, name, line):
        (self.folder / name).write_text(f"#!/bin/sh\n{line}\n")
        (self.folder / name).chmod(0o755)

    @property
    def states(self):
        return {path.stem: path.read_text() for path in sorted(self.folder.glob("*.state"))}

    def set_state(self, task, state):
        (draft := self.folder / f"{task}.{os.getpid()}").write_text(state)
        draft.replace(self.folder / f"{task}.state")

    def start(self, task):
        array, _, index = task.partition("_")
        names = {"SLURM_JOB_ID": array} | (
            {"SLURM_ARRAY_JOB_ID": array, "SLURM_ARRAY_TASK_ID": index} if index else {}
        )
        script = (self.folder / f"{array}.sh").read_text().replace("\nsrun ", "\nexec srun ")
        self.set_state(task, "RUNNING")
        self.processes[task] = subprocess.Popen(
            ["bash", "-c", script], env=os.environ | names, start_new_session=True
        )
        return self.processes[task]

    def run(self, task):
        self.set_state(task, "FAILED" if self.start(task).wait() else "COMPLETED")

    def send(self, task, number):
        os.killpg(self.processes[task].pid, number)

    def close(self):
        for task, process in self.processes.items():
            if process.poll() is None:
                self.send(task, signal.SIGKILL)
                process.wait()

    def sbatch(self, script):
        text, array = Path(script).read_text(), 100 + len(list(self.folder.glob("*.sh")))
        last = re.search(r"--array=0-(\d+)", text)
        if last and int(last[1]) > int(os.environ.get("MOST_TASKS", 1001)) - 1:
            sys.exit("sbatch: error: Invalid job array specification")
        (self.folder / f"{array}.sh").write_text(text)
        for task in [f"{array}_{k}" for k in range(int(last[1]) + 1)] if last else [array]:
            self.set_state(task, "PENDING")
        print(f"Submitted batch job {array}")

    def sacct(self, *_):
        print(
            "JobID|State|NodeList", *(f"{task}|{state}|node" for task, state in self.states.items()), sep="\n"
        )

    def scancel(self, *arrays):
        for task, state in self.states.items():
            if task.partition("_")[0] in arrays and state in ("PENDING", "RUNNING"):
                self.set_state(task, "CANCELLED by 1000")

    def scontrol(self, action, task):
        assert action == "requeue"
        self.set_state(task, "REQUEUED")


if __name__ == "__main__":
    getattr(Cluster(Path(sys.argv[1])), sys.argv[2])(*sys.argv[3:])
