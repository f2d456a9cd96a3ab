"""Each function launches kernels of `polybench.cl` on matrices of `n` x `n`, and does the same in numpy."""

import numpy as np

from .host import Expected, Host

ALPHA, BETA = 1.5, 1.2


def gemm(host: Host, n: int) -> Expected:
    a, b, c = (host.random(n, n) for _ in range(3))
    host.launch("product", (n, n), a, b, c, ALPHA, BETA, n)
    return {c: ALPHA * a.first @ b.first + BETA * c.first}


def two_mm(host: Host, n: int) -> Expected:
    a, b, c, d = (host.random(n, n) for _ in range(4))
    ab = host.zeros(n, n)
    host.launch("product", (n, n), a, b, ab, ALPHA, 0.0, n)
    host.launch("product", (n, n), ab, c, d, 1.0, BETA, n)
    return {d: ALPHA * a.first @ b.first @ c.first + BETA * d.first}


def three_mm(host: Host, n: int) -> Expected:
    a, b, c, d = (host.random(n, n) for _ in range(4))
    ab, cd, result = (host.zeros(n, n) for _ in range(3))
    for operands in (a, b, ab), (c, d, cd), (ab, cd, result):
        host.launch("product", (n, n), *operands, 1.0, 0.0, n)
    return {result: a.first @ b.first @ c.first @ d.first}


def syrk(host: Host, n: int) -> Expected:
    a, c = (host.random(n, n) for _ in range(2))
    host.launch("rank_k", (n, n), a, c, ALPHA, BETA, n)
    return {c: np.tril(ALPHA * a.first @ a.first.T + BETA * c.first) + np.triu(c.first, 1)}


def syr2k(host: Host, n: int) -> Expected:
    a, b, c = (host.random(n, n) for _ in range(3))
    host.launch("rank_2k", (n, n), a, b, c, ALPHA, BETA, n)
    half = a.first @ b.first.T
    return {c: np.tril(ALPHA * (half + half.T) + BETA * c.first) + np.triu(c.first, 1)}


def atax(host: Host, n: int) -> Expected:
    a, x, ax, y = host.random(n, n), host.random(n), host.zeros(n), host.zeros(n)
    host.launch("times_vector", n, a, x, ax, 1.0, n)
    host.launch("transposed_times_vector", n, a, ax, y, 1.0, n)
    return {y: a.first.T @ (a.first @ x.first)}


def bicg(host: Host, n: int) -> Expected:
    a, p, r, q, s = host.random(n, n), host.random(n), host.random(n), host.zeros(n), host.zeros(n)
    host.launch("transposed_times_vector", n, a, r, s, 1.0, n)
    host.launch("times_vector", n, a, p, q, 1.0, n)
    return {s: a.first.T @ r.first, q: a.first @ p.first}


def mvt(host: Host, n: int) -> Expected:
    a = host.random(n, n)
    x1, x2, y1, y2 = (host.random(n) for _ in range(4))
    host.launch("times_vector", n, a, y1, x1, 1.0, n)
    host.launch("transposed_times_vector", n, a, y2, x2, 1.0, n)
    return {x1: x1.first + a.first @ y1.first, x2: x2.first + a.first.T @ y2.first}


def gesummv(host: Host, n: int) -> Expected:
    a, b, x, y = host.random(n, n), host.random(n, n), host.random(n), host.zeros(n)
    host.launch("two_times_vector", n, a, b, x, y, ALPHA, BETA, n)
    return {y: (ALPHA * a.first + BETA * b.first) @ x.first}


def gemver(host: Host, n: int) -> Expected:
    a = host.random(n, n)
    u1, v1, u2, v2, w, x, y, z = (host.random(n) for _ in range(8))
    host.launch("add_outer_products", (n, n), a, u1, v1, u2, v2, n)
    host.launch("transposed_times_vector", n, a, y, x, BETA, n)
    host.launch("add_vector", n, x, z)
    host.launch("times_vector", n, a, x, w, ALPHA, n)
    new_a = a.first + np.outer(u1.first, v1.first) + np.outer(u2.first, v2.first)
    new_x = x.first + BETA * new_a.T @ y.first + z.first
    return {a: new_a, x: new_x, w: w.first + ALPHA * new_a @ new_x}


def covariance(host: Host, n: int) -> Expected:
    data, means, result = host.random(n, n, plus=1), host.zeros(n), host.zeros(n, n)
    host.launch("column_means", n, data, means, n)
    host.launch("centre", (n, n), data, means, n)
    host.launch("column_products", (n, n), data, result, 1 / (n - 1), n)
    return {result: np.cov(data.first, rowvar=False)}


def correlation(host: Host, n: int) -> Expected:
    data, result = host.random(n, n, plus=1), host.zeros(n, n)
    means, deviations = host.zeros(n), host.zeros(n)
    host.launch("column_means", n, data, means, n)
    host.launch("column_deviations", n, data, means, deviations, n)
    host.launch("standardise", (n, n), data, means, deviations, n)
    host.launch("column_products", (n, n), data, result, 1 / n, n)
    return {result: np.asarray(np.corrcoef(data.first, rowvar=False))}


def gramschmidt(host: Host, n: int) -> Expected:
    # A strong diagonal keeps the factors well defined in single precision.
    a, q, r = host.random(n, n, plus=2 * np.sqrt(n) * np.eye(n)), host.zeros(n, n), host.zeros(n, n)
    for k in range(n):
        host.launch("column_length", 1, a, r, k, n)
        host.launch("unit_column", n, a, r, q, k, n)
        if k < n - 1:
            host.launch("project_out", n - 1 - k, a, r, q, k, n)
    orthogonal, upper = np.linalg.qr(a.first)
    signs = np.sign(upper.diagonal())
    return {q: orthogonal * signs, r: upper * signs[:, None]}


def _time_steps(n: int) -> int:
    return max(n // 20, 2)


def jacobi_2d(host: Host, n: int) -> Expected:
    grids = host.random(n, n), host.random(n, n)
    expected = {grid: grid.first.copy() for grid in grids}
    for source, target in [grids, grids[::-1]] * _time_steps(n):
        host.launch("smooth", (n, n), source, target, n)
        old = expected[source]
        around = old[:-2, 1:-1] + old[2:, 1:-1] + old[1:-1, :-2] + old[1:-1, 2:]
        expected[target][1:-1, 1:-1] = (old[1:-1, 1:-1] + around) / 5
    return expected


def fdtd_2d(host: Host, n: int) -> Expected:
    fields, source = [host.random(n, n) for _ in range(3)], host.random(_time_steps(n))
    ex, ey, hz = expected = [field.first.copy() for field in fields]
    for step, drive in enumerate(source.first):
        host.launch("electric_field", (n, n), *fields, source, step, n)
        host.launch("magnetic_field", (n, n), *fields, n)
        ey[0] = drive
        ey[1:] -= 0.5 * np.diff(hz, axis=0)
        ex[:, 1:] -= 0.5 * np.diff(hz, axis=1)
        hz[:-1, :-1] -= 0.7 * (np.diff(ex, axis=1)[:-1] + np.diff(ey, axis=0)[:, :-1])
    return dict(zip(fields, expected, strict=True))
