"""Finds Java, Maven, Redis and Kafka's jars, and downloads those that are missing."""

import asyncio
import hashlib
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from model.errors import TanpriError
from training.progress import say

_POM = Path(__file__).with_name("kafka-pom.xml")
_OLDEST_JAVA = 17
# Named in full, so that Maven reports why a download failed, and not an unknown prefix.
_COPY_JARS = "org.apache.maven.plugins:maven-dependency-plugin:3.7.0:copy-dependencies"


def redis_server(cache: Path) -> Path:
    found = shutil.which("redis-server")
    return Path(found) if found else install("redis-server", "bin/redis-server", cache)


def java(cache: Path) -> Path:
    found = shutil.which("java")
    if found:
        printed = subprocess.run([found, "-version"], capture_output=True, text=True).stderr
        version = re.search(r'version "(\d+)', printed)
        if version and int(version[1]) >= _OLDEST_JAVA:
            return Path(found)
    return install("openjdk 21.*", "lib/jvm/bin/java", cache)


def kafka_jars(cache: Path) -> Path:
    folder = cache / f"kafka-{hashlib.sha256(_POM.read_bytes()).hexdigest()[:8]}"
    if folder.exists():
        return folder
    maven, environment = shutil.which("mvn"), dict(os.environ)
    if not maven:
        maven = str(install("maven", "bin/mvn", cache))
        environment["JAVA_HOME"] = str(java(cache).resolve().parent.parent)
    say("Downloading Kafka from Maven Central, once...")
    cache.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=cache) as work:
        shutil.copy(_POM, Path(work, "pom.xml"))
        command = [maven, "-q", "-B", _COPY_JARS, "-DoutputDirectory=jars"]
        result = subprocess.run(command, cwd=work, env=environment, capture_output=True, text=True)
        if result.returncode:
            reason = (result.stdout + result.stderr).partition("-> [Help")[0]
            reason = " ".join(reason.replace("[ERROR]", "").split())[:700]
            raise TanpriError(f"could not download Kafka from Maven Central: {reason}")
        if not folder.exists():
            Path(work, "jars").rename(folder)
    return folder


def install(package: str, program: str, cache: Path) -> Path:
    name = package.split()[0]
    prefix = cache / "programs" / name
    complete = prefix / ".complete"
    if not complete.exists():
        say(f"Downloading {name} from conda-forge, once...")
        try:
            asyncio.run(_conda_install(package, prefix))
        except ImportError as error:
            raise TanpriError(
                f"{name} is not on the PATH: install it, or install Tanpri with its"
                " [services] extra, which downloads it"
            ) from error
        except Exception as error:  # py-rattler's errors share no base class.
            reason = str(error).strip().partition("\n")[0]
            raise TanpriError(f"could not download {name} from conda-forge: {reason}") from error
        complete.touch()
    return prefix / program


async def _conda_install(package: str, prefix: Path) -> None:
    import rattler

    system = rattler.VirtualPackage.detect()
    records = await rattler.solve(["conda-forge"], [package], virtual_packages=system)
    await rattler.install(records, prefix, show_progress=False)
