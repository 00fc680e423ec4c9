"""A numerics engine in plain Python that speaks the `lines:` protocol. It has one bug: see README.md."""

import json
import math
import sys

EPSILON = sys.float_info.epsilon


def largest(rows):
    return max(abs(entry) for row in rows for entry in row)


def scaled(rows):
    """The rows divided exactly by a power of two, so that products do not underflow, and its exponent."""
    exponent = math.frexp(largest(rows))[1]
    return [[math.ldexp(entry, -exponent) for entry in row] for row in rows], exponent


def solve(matrix, rhs):
    """Gaussian elimination with complete pivoting."""
    if largest(matrix) < 1e-12:
        raise ZeroDivisionError("the matrix is zero")
    (a, a_exponent), ([b], b_exponent) = scaled(matrix), scaled([rhs])
    n = len(a)
    columns = list(range(n))
    for k in range(n):
        _, p, q = max((abs(a[i][j]), i, j) for i in range(k, n) for j in columns[k:])
        a[k], a[p], b[k], b[p] = a[p], a[k], b[p], b[k]
        columns.remove(q)
        columns.insert(k, q)
        for i in range(k + 1, n):
            factor = a[i][q] / a[k][q]
            a[i] = [entry - factor * above for entry, above in zip(a[i], a[k])]
            b[i] -= factor * b[k]
    x = [0.0] * n
    for k, q in reversed(list(enumerate(columns))):
        x[q] = (b[k] - sum(a[k][j] * x[j] for j in columns[k + 1 :])) / a[k][q]
    return [math.ldexp(entry, b_exponent - a_exponent) for entry in x]


def rotate(a, p, q):
    """Makes a[p][q] zero, and keeps the eigenvalues."""
    theta = (a[q][q] - a[p][p]) / (2 * a[p][q])
    tangent = math.copysign(1, theta) / (abs(theta) + math.hypot(theta, 1))
    cosine = 1 / math.hypot(tangent, 1)
    sine = tangent * cosine
    first, second = a[p][p] - tangent * a[p][q], a[q][q] + tangent * a[p][q]
    pairs = list(zip(a[p], a[q]))
    a[p] = [cosine * x - sine * y for x, y in pairs]
    a[q] = [sine * x + cosine * y for x, y in pairs]
    a[p][p], a[p][q], a[q][p], a[q][q] = first, 0, 0, second
    for row, x, y in zip(a, a[p], a[q]):
        row[p], row[q] = x, y


def eigenvalues(matrix):
    """Jacobi's method, on the lower triangle."""
    n = len(matrix)
    a, exponent = scaled([[matrix[max(i, j)][min(i, j)] for j in range(n)] for i in range(n)])
    is_diagonal = False
    while not is_diagonal:
        is_diagonal = True
        for p in range(n):
            for q in range(p):
                if abs(a[p][q]) > EPSILON:
                    rotate(a, p, q)
                    is_diagonal = False
    return sorted(math.ldexp(a[i][i], exponent) for i in range(n))


def answer(request):
    operation, inputs = request["operation"], request["inputs"]
    if operation == "SYMMETRIC_EIGENVALUES":
        values = eigenvalues(inputs["matrix"])
    else:
        values = solve(inputs["matrix"], inputs["rhs"])
    if not all(abs(value) <= 1e12 for value in values):
        raise OverflowError("the result is out of range")
    return {
        "schema": "szl.numerics.engine-response/v1",
        "state": "RESULT",
        "operation": operation,
        "values": values,
        "substrate_evidence": "UNKNOWN",
    }


for line in sys.stdin:
    message = json.loads(line)
    try:
        reply = {"id": message["id"], "answer": answer(message["case"])}
    except ArithmeticError as error:
        reply = {"id": message["id"], "error": f"{type(error).__name__}: {error}"}
    print(json.dumps(reply), flush=True)
