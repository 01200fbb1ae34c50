#!/usr/bin/env python3
"""Times the audit of a built stack, beside `ldd -r` over the same files.

usage: tests/bench/audit.py [ARGUMENTS OF hpcbuild build...]    (default: --variant ofed5)

The timed runs use a home of their own, which shares the builds but has no verdicts, so `build`
audits again and compiles nothing. Times are those of the whole process, one package at a time.
"""
import json
import os
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

TOP = Path(__file__).resolve().parents[2]
HPCBUILD = os.environ.get("HPCBUILD", str(TOP / "build/hpcbuild"))
RECIPES = Path(os.environ.get("RECIPES", TOP / "recipes"))
ROUNDS = 5
NO_SMOKE_TESTS = "local function smoke_test() return function() end end "


def build(arguments, **variables):
    done = subprocess.run([HPCBUILD, "build", "--json"] + arguments, encoding="utf-8",
                          stdout=subprocess.PIPE, stderr=subprocess.PIPE,
                          env=dict(os.environ, **variables))
    if done.returncode:
        sys.exit(done.stderr)
    return [package for package in json.loads(done.stdout)["packages"]
            if package["status"] != "external"]


def share_builds(packages, home):
    """Links `home` to the home that has the packages, and returns its own folder for verdicts."""
    builds = next(top for top in Path(packages[0]["path"]).parents if top.name == "builds")
    real_home = builds.parents[2]
    store = home / builds.parent.relative_to(real_home)
    store.mkdir(parents=True)
    (store / "builds").symlink_to(builds)
    for entry in real_home.iterdir():
        if entry.name not in ("store", "logs"):
            (home / entry.name).symlink_to(entry)
    return store / "audits"


def recipes_without_smoke_tests(folder):
    shutil.copytree(str(RECIPES), str(folder))
    for recipe in folder.glob("*.lua"):
        recipe.write_bytes(NO_SMOKE_TESTS.encode() + recipe.read_bytes())
    return ["--recipes", str(folder)]


def is_elf(path):
    if path.is_symlink() or not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(4) == b"\x7fELF"


def ldd(packages, files):
    # The stack is not at its prefix on this host, so ldd is told where its libraries are.
    folders = [package["path"] + "/lib" for package in packages]
    subprocess.run(["ldd", "-r"] + files, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL,
                   env=dict(os.environ, LD_LIBRARY_PATH=":".join(folders)))


def cpu_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(label, work, prepare=lambda: None):
    walls, cpus = [], []
    for _ in range(ROUNDS):
        prepare()
        wall, cpu = time.monotonic(), cpu_seconds()
        work()
        walls.append(time.monotonic() - wall)
        cpus.append(cpu_seconds() - cpu)
    print("%-28s %6.2f s wall %6.2f s CPU" % (
        label, statistics.median(walls), statistics.median(cpus)), flush=True)


def main(arguments, scratch):
    packages = build(arguments)
    files = [str(path) for package in packages for path in Path(package["path"]).rglob("*")
             if is_elf(path)]
    print("%d packages, %d ELF files; medians of %d runs; load %.1f" % (
        len(packages), len(files), ROUNDS, os.getloadavg()[0]))
    verdicts = share_builds(packages, scratch / "home")
    no_smoke_tests = recipes_without_smoke_tests(scratch / "recipes")

    def audit(*more):
        build(arguments + ["-j", "1", *more], HPCBUILD_HOME=str(scratch / "home"))

    def forget():
        shutil.rmtree(str(verdicts), ignore_errors=True)

    measure("audit, without smoke tests", lambda: audit(*no_smoke_tests), forget)
    measure("audit, with smoke tests", audit, forget)
    measure("nothing to audit", audit)
    measure("ldd -r", lambda: ldd(packages, files))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as top:
        os.chmod(top, 0o755)  # the sandbox's user reads the builds through it
        main(sys.argv[1:] or ["--variant", "ofed5"], Path(top))
