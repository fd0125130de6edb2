"""Run a command, and then print its time and peak memory as a line of JSON.

A process's peak starts at that of its parent, so the parent has to be as small as this one.
"""

import json
import resource
import subprocess
import sys
import time

if __name__ == "__main__":
    began = time.perf_counter()
    status = subprocess.run(sys.argv[1:]).returncode
    seconds = time.perf_counter() - began
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
    gigabytes = peak / 1e9 if sys.platform == "darwin" else peak * 1024 / 1e9
    print(json.dumps({"seconds": round(seconds, 1), "gigabytes": round(gigabytes, 2)}))
    sys.exit(status)
