"""Drive headless Chromium through its DevTools pipe, with real keys and clicks."""

import base64
import json
import os
import select
import subprocess
from itertools import count

FLAGS = [
    "--headless",
    "--remote-debugging-pipe",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
KEY_CODES = {"Tab": 9, "Enter": 13, "ArrowUp": 38, "ArrowDown": 40}
PATIENCE_SECONDS = 120


class Browser:
    def __init__(self, profile):
        # Chromium refuses to start as root with its sandbox on.
        flags = [*FLAGS, f"--user-data-dir={profile}", *["--no-sandbox"] * (os.geteuid() == 0)]
        # It reads commands from descriptor 3, and answers on 4.
        self._process = subprocess.Popen(
            ["sh", "-c", 'exec chromium "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "sh", *flags],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
        )
        self._ids, self._unread, self._events, self._session = count(1), b"", [], {}
        target = self.call("Target.createTarget", url="about:blank")
        self._session = self.call("Target.attachToTarget", **target, flatten=True)
        for domain in ("Page", "Runtime", "Log", "Network"):
            self.call(f"{domain}.enable")

    def close(self):
        self._process.stdin.close()
        self._process.wait(PATIENCE_SECONDS)
        self._process.stdout.close()

    def call(self, method, **params):
        request = {"id": next(self._ids), "method": method, "params": params, **self._session}
        self._process.stdin.write(json.dumps(request).encode() + b"\0")
        reply = self._until(lambda message: message.get("id") == request["id"])
        assert "error" not in reply, reply
        return reply["result"]

    def open(self, address, width=1280, height=900, scheme="light"):
        self._events.clear()
        metrics = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.call("Emulation.setDeviceMetricsOverride", **metrics)
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        self.call("Emulation.setEmulatedMedia", features=features)
        # An address that differs only after its `#` would not be loaded again.
        for url in ("about:blank", address):
            self.call("Page.navigate", url=url)
            self.run(
                "new Promise(done => document.readyState === 'complete' ? done() "
                ": addEventListener('load', () => done()))"
            )

    def run(self, script):
        reply = self.call(
            "Runtime.evaluate", expression=script, returnByValue=True, awaitPromise=True
        )
        assert "exceptionDetails" not in reply, reply
        return reply["result"].get("value")

    def texts(self, selector):
        found = f"document.querySelectorAll({json.dumps(selector)})"
        return self.run(f"[...{found}].map(one => one.textContent.trim().replace(/\\s+/g, ' '))")

    def on(self, selector, script):
        """Run a script in which `it` is the first element that matches."""
        return self.run(f"(it => {{ {script} }})(document.querySelector({json.dumps(selector)}))")

    def click(self, selector):
        x, y = self.on(
            selector,
            "it.scrollIntoView({block: 'center'}); const box = it.getBoundingClientRect();"
            "return [box.x + box.width / 2, box.y + box.height / 2]",
        )
        for kind in ("mousePressed", "mouseReleased"):
            self.call("Input.dispatchMouseEvent", type=kind, x=x, y=y, button="left", clickCount=1)

    def type(self, selector, text):
        self.on(selector, "it.focus(); it.select()")
        self.call("Input.insertText", text=text)

    def press(self, *keys):
        for key in keys:
            event = {"key": key, "windowsVirtualKeyCode": KEY_CODES[key]}
            self.call(
                "Input.dispatchKeyEvent", type="keyDown", text="\r" * (key == "Enter"), **event
            )
            self.call("Input.dispatchKeyEvent", type="keyUp", **event)

    def screenshot(self, **options):
        return base64.b64decode(self.call("Page.captureScreenshot", **options)["data"])

    def complaints(self):
        """Exceptions, and anything in the console, since the page was opened."""
        self.run("0")
        kinds = ("Runtime.exceptionThrown", "Runtime.consoleAPICalled", "Log.entryAdded")
        return [event["params"] for event in self._events if event.get("method") in kinds]

    def requests(self):
        sent = (one for one in self._events if one.get("method") == "Network.requestWillBeSent")
        return [one["params"]["request"]["url"] for one in sent]

    def _until(self, is_wanted):
        pipe = self._process.stdout
        while True:
            while b"\0" not in self._unread:
                assert select.select([pipe], [], [], PATIENCE_SECONDS)[0], "Chromium is silent"
                chunk = pipe.read(2**20)
                assert chunk, "Chromium has exited"
                self._unread += chunk
            text, self._unread = self._unread.split(b"\0", 1)
            if is_wanted(message := json.loads(text)):
                return message
            self._events.append(message)
