"""A stand-in for a device, a webhook that records what it is sent, and small case files."""

import io
import json
import sys
import zipfile
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import numpy as np

# RmsNorm in float32, without NumPy so that it starts quickly. A file named after a case, beside
# the script, holds that case's fault.
DEVICE = """
import json, os, pathlib, sys, time
from array import array

folder = pathlib.Path(sys.argv[-1])
case = json.loads((folder / "case.json").read_text())
switch = pathlib.Path(__file__).with_name(case["name"])
while (fault := switch.read_text() if switch.exists() else "") == "wait":
    time.sleep(0.1)
(folder / "note.txt").write_text("build 7\\r\\nmore", "utf-16")  # as PowerShell writes it
if fault == "crash":
    print("the device fell over", flush=True)
    os.abort()
if fault == "hang":
    time.sleep(600)
x, gamma = (array("f", (folder / each["file"]).read_bytes()) for each in case["inputs"])
rows = [x[start : start + len(gamma)] for start in range(0, len(x), len(gamma))]
rstd = [(sum(value**2 for value in row) / len(row) + 1e-6) ** -0.5 for row in rows]
y = [value * scale * weight for row, scale in zip(rows, rstd) for value, weight in zip(row, gamma)]
if fault == "tail":
    y[-24:] = [0] * 24
for file, values in zip(case["outputs"], (y, rstd)):
    if fault != "silent":
        (folder / file["file"]).write_bytes(array("f", values))
"""


class Device:
    def __init__(self, folder):
        self.folder = folder
        folder.mkdir()
        (folder / "device.py").write_text(DEVICE)
        self.command = [sys.executable, "-S", str(folder / "device.py")]

    def set_fault(self, case, fault):
        (self.folder / "next").write_text(fault)
        (self.folder / "next").replace(self.folder / case)  # a waiting case never sees it empty


def case_file(*names, op="rms_norm"):
    header = "testcase_name,op_name,input_shapes,input_dtypes,output_shapes,output_dtypes\n"
    cells = '"((4, 64), (64,))",float32,"((4, 64), (4, 1))",float32'
    return header + "".join(f"{name},{op},{cells}\n" for name in names)


def as_device_outputs(archive, wrong_case="", wrong_at=0):
    """An archive of inputs and goldens, as it would come back from a device."""
    packed = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(archive)) as source, zipfile.ZipFile(packed, "w") as target:
        for name in source.namelist():
            content = np.frombuffer(source.read(name), np.uint8).copy()
            if name.startswith(f"{wrong_case}/golden_0_float32"):
                content.view(np.float32)[wrong_at] += 1000
            target.writestr("dump/" + name.replace("golden_", "output_"), content.tobytes())
    return packed.getvalue()


@contextmanager
def webhook():
    """On the loopback. Set `status` to have it refuse."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            server.received.append(json.loads(body))
            self.send_response(server.status)
            self.send_header("Location", f"{server.url}/moved")
            self.end_headers()

        def log_message(self, *args):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.received, server.status = [], 200
        server.url = f"http://127.0.0.1:{server.server_port}/hook/secret"
        Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        yield server
        server.shutdown()
