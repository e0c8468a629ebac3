"""A real JupyterLab on loopback, driven by Playwright."""

import json
import os
import re
import secrets
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager

import nbformat

CHROMIUM = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")
QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
SETTINGS = {
    "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
    "notebook-extension/tracker": {"windowingMode": "none"},
}


class Lab:
    def __init__(self, folder, url, token, browser):
        self.folder, self.url, self.token, self.browser = folder, url, token, browser

    def configure(self, plugin, settings):
        path = self.folder / ".settings/@jupyterlab" / f"{plugin}.jupyterlab-settings"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(settings))

    def open(self, cells, theme="Light", width=1366, height=768, scale=1):
        """A page with a new notebook of these code cells, or with the notebook of this name."""
        name = cells if isinstance(cells, str) else f"{secrets.token_hex(4)}.ipynb"
        if not isinstance(cells, str):
            notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(cell) for cell in cells])
            notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
            nbformat.write(notebook, self.folder / name)
        self.configure("apputils-extension/themes", {"theme": f"JupyterLab {theme}"})
        page = self.browser.new_page(viewport={"width": width, "height": height}, device_scale_factor=scale)
        page.set_default_timeout(60_000)
        page.notebook = self.folder / name
        page.goto(f"{self.url}/lab/workspaces/{secrets.token_hex(4)}/tree/{name}?token={self.token}")
        self._wait_for(page)
        return page

    @staticmethod
    def _wait_for(page):
        page.get_by_text("| Idle").wait_for()
        page.wait_for_selector("#jupyterlab-splash", state="detached")

    def reload(self, page):
        page.reload()
        self._wait_for(page)

    @staticmethod
    def command(page, name):
        page.evaluate("name => void jupyterapp.commands.execute(name)", name)

    @staticmethod
    def save(page):
        page.evaluate("jupyterapp.shell.currentWidget.context.save()")

    @staticmethod
    def restart(page):
        page.evaluate("jupyterapp.shell.currentWidget.sessionContext.restartKernel()")

    @staticmethod
    def start(page, number):
        """Starts one code cell, and gives it."""
        cell = page.locator(".jp-CodeCell").nth(number)
        cell.locator(".cm-content").click()
        page.keyboard.press("Control+Enter")
        return cell

    @staticmethod
    def run(page, number):
        """Runs one code cell, waits for it, and gives its output area."""
        # After a restart, the new run may get the number that the cell already has.
        page.evaluate(
            """number => [...jupyterapp.shell.currentWidget.model.cells]
                .filter((cell) => cell.type === "code")[number].executionCount = null""",
            number,
        )
        cell = Lab.start(page, number)
        cell.locator(".jp-InputPrompt", has_text=re.compile(r"\d")).wait_for()
        return cell.locator(".jp-OutputArea")


def move_to(stepper, index):
    from playwright.sync_api import expect

    stepper.locator("input[type=range]").fill(str(index))
    expect(stepper).to_have_attribute("data-index", str(index))


@contextmanager
def browser():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)


@contextmanager
def running_lab(folder, chromium, python=sys.executable, environment=()):
    """Started as users start it, by `mlirnb lab`."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    lab = Lab(folder, f"http://127.0.0.1:{port}", secrets.token_hex(16), chromium)
    for plugin, settings in SETTINGS.items():
        lab.configure(plugin, settings)
    private = {
        "JUPYTERLAB_SETTINGS_DIR": ".settings",
        "JUPYTERLAB_WORKSPACES_DIR": ".workspaces",
        "JUPYTER_DATA_DIR": ".data",
        "JUPYTER_CONFIG_DIR": ".config",
    }
    options = [
        "--no-browser",
        "--allow-root",
        "--ip=127.0.0.1",
        f"--port={port}",
        f"--IdentityProvider.token={lab.token}",
        "--LabApp.extension_manager=readonly",
        "--LabApp.expose_app_in_browser=True",
    ]
    with (folder / ".log").open("w") as log:
        server = subprocess.Popen(
            [python, "-m", "mlirnb", "lab", folder, *options],
            cwd=folder,
            env=os.environ | dict(environment) | {k: str(folder / v) for k, v in private.items()},
            stdout=log,
            stderr=log,
        )
    try:
        for _ in range(600):
            try:
                urllib.request.build_opener(urllib.request.ProxyHandler({})).open(f"{lab.url}/api").close()
                break
            except OSError:
                assert server.poll() is None, (folder / ".log").read_text()
                time.sleep(0.1)
        yield lab
    finally:
        server.terminate()
        server.wait(30)
