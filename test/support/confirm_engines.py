"""Confirms findings in Octave and NumPy with no code of Quarrel's: `python3 confirm_engines.py FIXTURE...`.

Each engine is called directly, and its answers are judged in exact fractions. Prints, by fixture id, whether the
recorded reply is wrong and whether the engine's reply here is.
"""

import json
import math
import struct
import subprocess
import sys
from fractions import Fraction

import numpy

EPSILON = Fraction(1, 2**52)
SMALLEST = Fraction(1, 2**1074)


def norm(rows):
    return max(sum(map(abs, row)) for row in rows)


def inverse(a):
    """None for a singular matrix."""
    n = len(a)
    rows = [row + [Fraction(i == j) for j in range(n)] for i, row in enumerate(a)]
    for k in range(n):
        usable = [i for i in range(k, n) if rows[i][k]]
        if not usable:
            return None
        pivot = rows.pop(usable[0])
        pivot = [entry / pivot[k] for entry in pivot]
        rows = [[entry - row[k] * above for entry, above in zip(row, pivot)] for row in rows]
        rows.insert(k, pivot)
    return [row[n:] for row in rows]


def count_below(a, bound):
    """How many eigenvalues lie below the bound: the negative pivots of A - bound I, by Sylvester's law."""
    rows = [[entry - bound * (i == j) for j, entry in enumerate(row)] for i, row in enumerate(a)]
    count = 0
    while rows:
        (pivot, *top), *rest = rows
        count += pivot < 0
        rows = [[entry - first / pivot * above for entry, above in zip(row, top)] for first, *row in rest]
    return count


def are_wrong_eigenvalues(a, values):
    n = len(a)
    symmetric = [[(a[i][j] + a[j][i]) / 2 for j in range(n)] for i in range(n)]
    asymmetry = norm([[a[i][j] - a[j][i] for j in range(n)] for i in range(n)])
    slack = n * (16 * EPSILON * max(map(abs, values)) + SMALLEST) + asymmetry
    return any(
        not count_below(symmetric, value - slack) <= k < count_below(symmetric, value + slack)
        for k, value in enumerate(values)
    )


def is_wrong_solution(a, b, x):
    residual = max(abs(entry - sum(p * q for p, q in zip(row, x))) for row, entry in zip(a, b))
    return residual > 4 * len(a) * (EPSILON * (norm(a) * max(map(abs, x)) + max(map(abs, b))) + SMALLEST)


def is_wrong(inputs, values):
    """`values` is None where the engine refused. That, or NaN, is wrong unless the matrix is nearly singular."""
    a = [list(map(Fraction, row)) for row in inputs["matrix"]]
    if values is None or not all(map(math.isfinite, values)):
        inverted = inverse(a)
        return inverted is not None and norm(a) * norm(inverted) * EPSILON < 1
    if "rhs" in inputs:
        return is_wrong_solution(a, list(map(Fraction, inputs["rhs"])), list(map(Fraction, values)))
    return are_wrong_eigenvalues(a, list(map(Fraction, values)))


def ask_numpy(inputs):
    if "rhs" not in inputs:
        return numpy.linalg.eigvalsh(inputs["matrix"]).tolist()
    try:
        return numpy.linalg.solve(inputs["matrix"], inputs["rhs"]).tolist()
    except numpy.linalg.LinAlgError:
        return None


def ask_octave(inputs, through_json):
    def literal(rows):
        if through_json:
            return f"jsondecode('{json.dumps(rows)}')"
        return "[" + ";".join(",".join(f"hex2num('{struct.pack('>d', x).hex()}')" for x in row) for row in rows) + "]"

    result = f"A \\ {literal([[x] for x in inputs['rhs']])}" if "rhs" in inputs else "eig((A + A') / 2)"
    text = "jsonencode(num2cell(x))" if through_json else "['[' sprintf(',%.17g', x)(2:end) ']']"
    script = f"A = {literal(inputs['matrix'])}; x = {result}; disp({text})"
    done = subprocess.run(["octave-cli", "--norc", "--quiet"], input=script, capture_output=True, text=True, check=True)
    return None if "singular to machine precision" in done.stderr else json.loads(done.stdout)


verdicts = {}
for path in sys.argv[1:]:
    with open(path, encoding="utf-8") as file:
        fixture = json.load(file, parse_int=float)
    subject, inputs = fixture["subject"], fixture["case"]["inputs"]
    recorded = fixture["observed"].get("answer", {}).get("values")
    direct = ask_numpy(inputs) if subject == "numpy" else ask_octave(inputs, subject == "octave/json")
    verdicts[fixture["id"]] = {"recorded": is_wrong(inputs, recorded), "direct": is_wrong(inputs, direct)}
print(json.dumps(verdicts))
