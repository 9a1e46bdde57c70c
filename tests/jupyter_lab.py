"""A real JupyterLab on loopback, with settings of its own, that asks nothing of the network."""

import json
import os
import secrets
import socket
import subprocess
import time
from contextlib import contextmanager
from dataclasses import dataclass

PATIENCE = 300  # seconds; only a failure waits this long
SETTINGS = {
    "notebook-extension/tracker": {"windowingMode": "none"},  # so that cells off the screen are in the page too
    "apputils-extension/notification": {"fetchNews": "false"},
}
OPTIONS = [
    "--no-browser",
    "--allow-root",
    "--ip=127.0.0.1",
    "--port=0",
    "--expose-app-in-browser",
    "--LabApp.extension_manager=readonly",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    "--ServerApp.jpserver_extensions=jupyter_lsp=False",
]


@dataclass(frozen=True)
class Server:
    port: int
    token: str

    def address(self, path):
        return f"http://127.0.0.1:{self.port}/{path}?token={self.token}"


def listening_port(runtime):
    "The server's port, once it takes connections. It names the port a little before that."
    if not list(runtime.glob("jpserver-*-open.html")):  # written after the server's description
        return None
    port = json.loads(next(runtime.glob("jpserver-*.json")).read_text())["port"]
    with socket.socket() as probe:
        return port if probe.connect_ex(("127.0.0.1", port)) == 0 else None


@contextmanager
def jupyter_lab(command, cwd, scratch):
    "Runs `command`, which must end in JupyterLab and take its options. Whatever JupyterLab stores goes in `scratch`."
    for name, values in SETTINGS.items():
        path = scratch / f"settings/@jupyterlab/{name}.jupyterlab-settings"
        path.parent.mkdir(parents=True)
        path.write_text(json.dumps(values))
    token = secrets.token_hex()
    own = {f"JUPYTER_{name}_DIR": str(scratch / name) for name in ("CONFIG", "DATA", "RUNTIME")}
    own |= {"JUPYTERLAB_SETTINGS_DIR": str(scratch / "settings"), "JUPYTERLAB_WORKSPACES_DIR": str(scratch / "spaces")}
    own |= {"JUPYTER_TOKEN": token, "OMP_NUM_THREADS": "1"}
    with (scratch / "server.log").open("w") as log:
        server = subprocess.Popen([*command, *OPTIONS], cwd=cwd, env=os.environ | own, stdout=log, stderr=log)
    try:
        deadline = time.monotonic() + PATIENCE
        while not (port := listening_port(scratch / "RUNTIME")):
            assert server.poll() is None and time.monotonic() < deadline, (scratch / "server.log").read_text()
            time.sleep(0.2)
        yield Server(port, token)
    finally:
        server.terminate()
        server.wait()
