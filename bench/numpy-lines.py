"""NumPy behind the `lines:` protocol, as a user would write it: JSON in, JSON out."""

import json
import sys

import numpy

FIXED = {"schema": "szl.numerics.engine-response/v1", "state": "RESULT", "substrate_evidence": "UNKNOWN"}


def answer(request):
    inputs = request["inputs"]
    if "rhs" in inputs:
        values = numpy.linalg.solve(inputs["matrix"], inputs["rhs"]).tolist()
    else:
        values = numpy.linalg.eigvalsh(inputs["matrix"]).tolist()
    if not all(abs(value) <= 1e12 for value in values):
        raise ValueError("the result is out of range")
    return {**FIXED, "operation": request["operation"], "values": values}


for line in sys.stdin:
    message = json.loads(line)
    try:
        reply = {"id": message["id"], "answer": answer(message["case"])}
    except (ValueError, numpy.linalg.LinAlgError) as error:
        reply = {"id": message["id"], "error": str(error)}
    print(json.dumps(reply), flush=True)
