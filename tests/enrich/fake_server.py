"""A language server that follows the script in its settings: `fake_server.py FOLDER BEHAVIOUR`.

It writes its own id and its child's to FOLDER/pids, and the lines that it is asked about to FOLDER/asked.
"""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

folder, behaviour = Path(sys.argv[1]), sys.argv[2]
child = subprocess.Popen(["sleep", "300"])  # it holds the pipes open, as tsserver does
(folder / "pids").write_text(f"{os.getpid()} {child.pid}")


def send(**message):
    body = json.dumps({"jsonrpc": "2.0", **message}).encode()
    sys.stdout.buffer.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
    sys.stdout.buffer.flush()


def messages():
    length = 0
    while header := sys.stdin.buffer.readline():
        if header.startswith(b"Content-Length"):
            length = int(header.split()[1])
        elif not header.strip():
            yield json.loads(sys.stdin.buffer.read(length))


def progress(kind):
    send(method="$/progress", params={"token": 1, "value": {"kind": kind, "title": "loading"}})


def location(root, place):
    path, line, character = place.split(":")
    start = {"line": int(line) - 1, "character": int(character)}
    return {
        "uri": path.replace("outside", "file:///") if "outside" in path else f"{root}/{path}",
        "range": {"start": start},
    }


script, root, replies, tried = {}, "", {}, set()
for message in messages():
    method, params = message.get("method"), message.get("params")
    if method == "initialize":
        root = params["rootUri"]
        if behaviour == "mute":
            time.sleep(300)
        send(id=message["id"], result={"capabilities": {"definitionProvider": True}})
    elif method == "initialized":
        progress("begin")
        sys.stderr.write("chatter\n" * 50_000)
        send(id=1, method="window/workDoneProgress/create", params={"token": 1})
        send(id=2, method="never/heardOf")
        send(id=3, method="workspace/configuration", params={"items": [{"section": "fake.answers"}]})
    elif method is None:
        replies[message["id"]] = message
        if len(replies) == 3 and behaviour != "loading":
            time.sleep(0.4)  # it is ready only once its own requests are answered, and a while after
            script = replies[3]["result"][0] or {}
            progress("end")
    elif method == "textDocument/definition":
        line = str(params["position"]["line"] + 1)
        with (folder / "asked").open("a") as asked:
            print(line, file=asked)
        if behaviour == "dying":
            sys.exit("fatal error: out of memory")
        elif behaviour == "garbled":
            send(id=message["id"], result=[{"uri": 3}])
        elif behaviour == "refusing" or script.get(line) == "error":
            send(id=message["id"], error={"code": -32603, "message": "no can do"})
        elif behaviour == "busy" and line not in tried:
            tried.add(line)
            send(id=message["id"], error={"code": -32801, "message": "content modified"})
        elif behaviour != "hanging":
            send(id=message["id"], result=[location(root, place) for place in script.get(line, [])])
    elif method == "shutdown":
        send(id=message["id"], result=None)
    elif method == "exit":
        break
