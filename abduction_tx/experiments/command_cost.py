"""`command_cost`: the processor time and the peak memory of one of our commands, on one thread. It needs Unix."""

import os
import subprocess
import sys
from typing import Any

from abduction_tx.errors import AbductionError


def _launch(arguments: list[str]) -> dict[str, Any]:
    command = [sys.executable, "-m", "abduction_tx", *arguments]
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=os.environ | {"OMP_NUM_THREADS": "1"}) as process:
        answered = sum(b'"predictions"' in line for line in process.stdout or ())
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise AbductionError(f"abduction-tx {arguments[0]} failed")
    units_in_a_mib = 2**20 if sys.platform == "darwin" else 2**10
    return {
        "episodes": answered,
        "core_seconds": round(usage.ru_utime + usage.ru_stime, 2),
        "peak_mib": round(usage.ru_maxrss / units_in_a_mib, 1),
    }


def command_cost(*arguments: object) -> dict[str, Any]:
    "Run `abduction-tx` with these arguments. `episodes` counts the answers that `solve --json` printed."
    if sys.platform == "win32":
        raise AbductionError("a command's memory is read in a way that Windows lacks; use Linux or macOS")
    return _launch(list(map(str, arguments)))
