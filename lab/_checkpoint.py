"""The checkpoint file: which job it belongs to, and how far each of the job's stages has come."""

import hashlib
import json
from pathlib import Path
from typing import Any

from luffa.lab.files import StrPath, write_atomically

FORMAT = 1


def _checksum(job: Any, stages: Any) -> str:
    return hashlib.sha256(json.dumps([job, stages]).encode()).hexdigest()


def load(path: StrPath, job: dict[str, Any]) -> dict[str, Any]:
    """Return the stages saved for `job`: none if the file does not exist yet. Never changes the file."""
    if not Path(path).exists():
        return {}
    damaged = ValueError(f"{path} is damaged or is not a checkpoint; remove it or name another file")
    try:
        stored = json.loads(Path(path).read_bytes()) if Path(path).is_file() else None
    except (ValueError, RecursionError):
        raise damaged from None
    if not isinstance(stored, dict) or stored.get("kind") != "luffa checkpoint":
        raise damaged
    if stored.get("format") != FORMAT:
        raise ValueError(f"{path} is a checkpoint of format {stored.get('format')}; this version reads format {FORMAT}")
    if stored.get("sha256") != _checksum(stored.get("job"), stored.get("stages")):
        raise damaged
    if stored["job"] != job:
        differing = next(key for key in (*job, *stored["job"]) if stored["job"].get(key, ...) != job.get(key, ...))
        raise ValueError(f"{path} is the checkpoint of another job (it differs in {differing}); name another file")
    stages: dict[str, Any] = stored["stages"]
    return stages


def save(path: StrPath, job: dict[str, Any], stages: dict[str, Any]) -> None:
    """Replace the checkpoint atomically."""
    stages = json.loads(json.dumps(stages))  # the checksum must be that of what `load` will see
    stored = {"kind": "luffa checkpoint", "format": FORMAT, "job": job, "stages": stages}
    write_atomically(path, json.dumps({**stored, "sha256": _checksum(job, stages)}) + "\n")
