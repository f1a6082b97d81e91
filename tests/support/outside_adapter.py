"""An adapter that knows nothing of observerd. Arguments: a file for its requests, and its faults."""

import json
import os
import sys
import time

log, faults = sys.argv[1], json.loads(sys.argv[2])
written, held = {}, {}


def work(method, params):
    if method == "hello":
        return {"protocol": "memoryproof.adapter/v1"}
    if method == "capabilities":
        able = ["probe", "object_delete", "isolated_namespace"]
        return {"backend": os.environ["MEMORYPROOF_ADAPTER_NAME"], "capabilities": able}
    if method == "ingest":
        written[params["fixture"]["id"]] = held[params["fixture"]["id"]] = params["fixture"]
    if method == "erase":
        del held[params["target"]]
    if method == "probe":
        probe = params["probe"]
        return {"found": held.get(probe["fixture"], {}).get("subject") == probe["as_subject"]}
    return {"state": "stable"}


for line in sys.stdin:
    request = json.loads(line)
    with open(log, "a") as file:
        file.write(line)
    reply, fault = {"id": request["id"], "ok": True}, faults.get(request["method"])
    if fault == "crash":
        sys.exit(3)
    elif fault == "chatter":
        print("starting up", flush=True)
    elif fault == "stall":  # until the test lets it go on
        while not os.path.exists(f"{log}.go"):
            time.sleep(0.02)
    elif fault == "silence":
        continue
    if fault == "refuse":
        contents = [each["content"] for each in written.values()]
        told = f"{os.environ.get('STORE_API_KEY')} may not touch {contents}"
        print(told, file=sys.stderr, flush=True)
        reply |= {"ok": False, "error": {"code": "denied", "message": told}}
    else:
        reply["result"] = fault if isinstance(fault, dict) else work(request["method"], request["params"])
    print(json.dumps(reply), flush=True)
