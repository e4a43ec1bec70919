"""The work of ops/cluster/try: `show.py PROGRAM` runs a trial, and says what becomes of it."""
import signal
import sys
import time

from trial import Trial, loopback_plan


def describe(trial: Trial) -> str:
    active, primary = trial.active(), trial.database("primary")
    hearth = f"{active} (process {trial.processes['hearth', active].pid})" if active else "none"
    processes = " ".join(map(str, trial.database_processes(primary)[:3])) if primary else ""
    database = f"{primary} (processes {processes})" if primary else "none"
    return f"Active Hearth: {hearth}. Primary: {database}."


def restart_what_died(trial: Trial) -> None:
    """As systemd would, but only once another has taken its place, so that a takeover shows."""
    for (part, address), process in list(trial.processes.items()):
        if process.poll() is None:
            continue
        if part == "hearth" and trial.active():
            trial.start_hearth(address)
        elif part in ("etcd", "patroni") and trial.database("primary", but=address):
            trial.kill_database(address)
            trial.start_database(address)
            return


def main(program: str) -> None:
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda *_: sys.exit(0))
    with Trial(loopback_plan(), program) as trial:
        print(f"Starting three machines' worth in {trial.folder}, which holds the logs.")
        trial.start()
        trial.simulate("--residents", 6)
        print(f"\nThe dashboard is at {trial.url}/ (your browser will not know its certificate).\n"
              f"Sign in with the token in {trial.token_file}. For commands:\n")
        for name, value in trial.client_variables.items():
            print(f"  export {name}={value}")
        print("\nTry kill -KILL, or -STOP and later -CONT, on the processes below. Ctrl-C ends "
              "and deletes it all.\n")
        said = ""
        while True:
            if (state := describe(trial)) != said:
                print(time.strftime("%T"), said := state)
            restart_what_died(trial)
            time.sleep(1)


if __name__ == "__main__":
    main(sys.argv[1])
