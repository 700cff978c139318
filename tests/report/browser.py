"""Drive headless Chromium through its DevTools pipe, with real keys, clicks, taps and history."""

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
    "--disable-extensions",
    # Each of these keeps a process busy with something other than the page.
    "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,InitialWebUI,"
    "SpareRendererForSitePerProcess",
]
KEY_CODES = {"Tab": 9, "Enter": 13, "End": 35, "Home": 36}
KEY_CODES |= {"ArrowLeft": 37, "ArrowUp": 38, "ArrowRight": 39, "ArrowDown": 40}
PATIENCE_SECONDS = 120
PHONES_UNDER = 600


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
        self.call("Emulation.setTouchEmulationEnabled", enabled=width < PHONES_UNDER)
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        self.call("Emulation.setEmulatedMedia", features=features)
        # An address that differs only after its `#` would not be loaded again.
        for url in ("about:blank", address):
            self.load("Page.navigate", url=url)

    def load(self, method, **params):
        def is_loaded(message):
            return message.get("method") == "Page.loadEventFired"

        before = len(self._events)
        self.call(method, **params)
        if not any(map(is_loaded, self._events[before:])):
            self._until(is_loaded)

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

    def middle_of(self, selector):
        return self.on(
            selector,
            "it.scrollIntoView({block: 'center'}); const box = it.getBoundingClientRect();"
            "return {x: box.x + box.width / 2, y: box.y + box.height / 2}",
        )

    def click(self, selector):
        place = self.middle_of(selector)
        for kind in ("mousePressed", "mouseReleased"):
            self.call("Input.dispatchMouseEvent", type=kind, **place, button="left", clickCount=1)

    def tap(self, selector):
        place = self.middle_of(selector)
        self.run("void (tapped = new Promise(done => addEventListener('click', () => done())))")
        self.call("Input.dispatchTouchEvent", type="touchStart", touchPoints=[place])
        self.call("Input.dispatchTouchEvent", type="touchEnd", touchPoints=[])
        self.run("tapped")

    def go(self, steps):
        """Back or Forward. It fails if that leaves the page."""
        self.run(f"new Promise(done => {{ onpopstate = () => done(); history.go({steps}) }})")

    def is_in_view(self, selector):
        """Whether all of it is on the screen, with nothing over its middle."""
        return self.on(
            selector,
            "const {left, top, right, bottom} = it.getBoundingClientRect();"
            "return left >= 0 && top >= 0 && right <= innerWidth && bottom <= innerHeight &&"
            "it.contains(document.elementFromPoint((left + right) / 2, (top + bottom) / 2))",
        )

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
