"""How much of a run's work and memory leaves the main machine, and whether the results are the same.

usage: unshare --map-root-user --net python benchmarks/cluster.py [FILE [OPTION...]]

The ledger, by default an invented bank's, is analysed alone, and then on two workers with TLS. Each worker is in a
network namespace of its own. A third run loses a worker midway. It needs Linux, iproute2 and openssl.
"""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import wait
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from threading import Event, Thread
from time import sleep

import psutil
from whole_job import command, new_workspace

from moneytrail import Workspace, demo
from moneytrail.runtime.threads import in_background

SCHEDULER = "tls://10.7.0.1:8786"
DASK = [sys.executable, "-m", "dask"]


def use_tls(folder: Path) -> None:
    key, certificate = str(folder / "key.pem"), str(folder / "certificate.pem")
    request = ["req", "-x509", "-newkey", "rsa:2048", "-nodes", "-days", "1", "-subj", "/CN=cluster"]
    subprocess.run(["openssl", *request, "-keyout", key, "-out", certificate], check=True, capture_output=True)
    files = {"CA_FILE": certificate}
    for end in ("CLIENT", "SCHEDULER", "WORKER"):
        files |= {f"{end}__KEY": key, f"{end}__CERT": certificate}
    os.environ.update({f"DASK_DISTRIBUTED__COMM__TLS__{name}": file for name, file in files.items()})


def ip(line: str, inside: int | None = None) -> None:
    subprocess.run(
        [*(["nsenter", "--net", "--target", str(inside)] if inside else []), "ip", *line.split()], check=True
    )


@contextmanager
def started(*line: str) -> Iterator[psutil.Popen]:
    process = psutil.Popen(line, stdin=subprocess.PIPE, stderr=subprocess.DEVNULL)
    try:
        yield process
    finally:
        with suppress(psutil.NoSuchProcess):
            process.kill()
        process.wait()


@contextmanager
def worker(number: int) -> Iterator[psutil.Popen]:
    line = [*DASK, "worker", SCHEDULER, "--nthreads", "2", "--no-nanny", "--no-dashboard", "--memory-limit", "0"]
    with started("unshare", "--net", "sh", "-c", 'read wired; exec "$@"', "-", *line) as process:
        while Path(f"/proc/{process.pid}/ns/net").samefile("/proc/self/ns/net"):
            sleep(0.05)
        ip(f"link add name wire{number} master switch up type veth peer name wire netns {process.pid}")
        for step in ("link set lo up", f"address add 10.7.0.{number}/24 dev wire", "link set wire up"):
            ip(step, inside=process.pid)
        process.stdin.close()
        yield process


def seconds_of(*processes: psutil.Process) -> float:
    """Processor time so far, with that of their children."""
    return sum(sum(one.cpu_times()[:4]) for own in processes for one in (own, *own.children(recursive=True)))


def own_memory(workspace: Path) -> float:
    """In GB, of the command that works there. Pages of files do not count, as the system takes them back at will."""
    with suppress(psutil.Error):
        for child in psutil.Process().children():
            if str(workspace) in child.cmdline():
                return (child.memory_info().rss - child.memory_info().shared) / 1e9
    return 0


def analysed(loading: list[object], *options: str, during: Thread | None = None) -> tuple[float, list[object]]:
    """The main machine's processor seconds for the analysis, with its server's, and the results."""
    with new_workspace() as workspace:
        command(workspace, "load", *loading)
        server = psutil.Process(Workspace(workspace).session.server.address().pid)
        before = seconds_of(server), sum(os.times()[2:4])
        if during:
            during.start()
        run, peak = in_background(lambda: command(workspace, "run", *options)), 0.0
        while not wait([run], 0.1).done:
            peak = max(peak, own_memory(workspace))
        run.result()
        seconds = seconds_of(server) - before[0], sum(os.times()[2:4]) - before[1]
        print(f"  Server: {seconds[0]:.0f} s. Command: {seconds[1]:.0f} s and {peak:.2f} GB.", flush=True)
        listings = [command(workspace, name, "--limit", 0)[1] for name in ("alerts", "communities", "shifts")]
    return sum(seconds), [[row | {"first_raised": None} for row in rows] for rows in listings]


def main(folder: Path, loading: list[object]) -> None:
    if any(interface.isup for interface in psutil.net_if_stats().values()):
        sys.exit(__doc__)  # it would change this machine's network
    for step in ("link set lo up", "link add switch up type bridge", "address add 10.7.0.1/24 dev switch"):
        ip(step)
    use_tls(folder)
    if not loading:
        transfers, accounts = demo.write(folder / "demo")
        loading = [transfers, "--accounts", accounts, "--watchlist", transfers.with_name(demo.WATCHLIST)]
    alone, expected = analysed(loading)
    with ExitStack() as running:
        running.enter_context(started(*DASK, "scheduler", "--host", SCHEDULER, "--no-dashboard"))
        workers = [running.enter_context(worker(number)) for number in (2, 3)]
        main, results = analysed(loading, "--scheduler", SCHEDULER)
        print(f"Processor seconds: {alone:.0f} alone; or {main:.0f}, and {seconds_of(*workers):.0f} on workers.")
        print(
            f"{1 - main / alone:.0%} of the work has left. The results are the same: {results == expected}.", flush=True
        )

        def kill_once_busy() -> None:
            idle = seconds_of(workers[0])
            while seconds_of(workers[0]) < idle + 2:
                sleep(0.1)
            workers[0].kill()
            killed.set()

        killed = Event()
        _, results = analysed(loading, "--scheduler", SCHEDULER, during=Thread(target=kill_once_busy, daemon=True))
        print(f"A worker was killed midway: {killed.is_set()}. The results are the same: {results == expected}.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), [*sys.argv[1:]])
