"""NumPy as a long-lived numerics engine: a request a line in, a reply a line out.

A line is base64 of the doubles [id, operation, n, matrix by rows, right-hand side], which is exact and much
quicker to read than JSON. With n = 0 it asks for versions.
"""

import json
import platform
import sys
from binascii import a2b_base64

import numpy

OPERATIONS = ("MATRIX_SOLVE", "SYMMETRIC_EIGENVALUES", "VALIDATE_REFERENCE_VECTOR")
VALUE_MAX = 1e12
RESPONSE = (
    '{"schema":"szl.numerics.engine-response/v1","state":"RESULT","operation":"%s",'
    '"values":%r,"substrate_evidence":"UNKNOWN"}'
)


def compute(operation: str, matrix: numpy.ndarray, rhs: numpy.ndarray) -> list:
    if operation == "SYMMETRIC_EIGENVALUES":
        values = numpy.linalg.eigvalsh(matrix).tolist()
    else:
        values = numpy.linalg.solve(matrix, rhs).tolist()
    # Asked as "all within", because NaN fails every comparison.
    if not all(abs(value) <= VALUE_MAX for value in values):
        raise OverflowError("the result is not finite, or lies beyond 1e12")
    return values


def reply_to(line: bytes) -> str:
    numbers = numpy.frombuffer(a2b_base64(line))
    request_id, code, n = map(int, numbers[:3].tolist())
    if n == 0:
        versions = {"numpy": numpy.__version__, "python": platform.python_version()}
        return json.dumps({"id": request_id, "answer": versions})
    operation, rhs_start = OPERATIONS[code], 3 + n * n
    try:
        values = compute(operation, numbers[3:rhs_start].reshape(n, n), numbers[rhs_start:])
    except (numpy.linalg.LinAlgError, OverflowError) as error:
        return json.dumps({"id": request_id, "error": f"{type(error).__name__}: {error}"})
    return '{"id":%d,"answer":%s}' % (request_id, RESPONSE % (operation, values))


for request in sys.stdin.buffer:
    sys.stdout.write(reply_to(request) + "\n")
    sys.stdout.flush()
