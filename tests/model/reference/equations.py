"""The paper's equations in floating point, written out literally and sharing no code with the model."""

import math
from fractions import Fraction

A = 29 / 32


def nfr(code, nc, tc):
    """Eq. 28 and 29, as [t - 1][n - 1]."""
    x = Fraction(code, nc * tc)
    matrix = [[0] * nc for _ in range(2 * tc)]
    for n in range(1, nc + 1):
        fragment = x - Fraction(n - 1, nc)
        if n < x * nc:
            times = range(1, tc + 1)
        elif n < x * nc + 1:
            interval = 1 / (fragment * nc)
            times = [t for t in (math.floor(1 + m * interval) for m in range(tc)) if t <= tc]
        else:
            times = []
        for t in times:
            matrix[t - 1][n - 1] = matrix[tc + t - 1][n - 1] = 1
    return matrix


def spikes_of(codes, nc, tc, steps):
    """The code repeats with the period tc, however long the sample is."""
    matrices = [nfr(code, nc, tc) for code in codes]
    return [[spike for matrix in matrices for spike in matrix[t % tc]] for t in range(steps)]


def spikes_of_frames(frames, nc, tc):
    """Each neuron adds up its share of each frame's value, and fires as the sum enters a new whole."""
    sums, spikes = [Fraction(0)] * (len(frames[0]) * nc), []
    for frame in frames:
        rates = [min(max(Fraction(int(code), tc) - n, 0), 1) for code in frame for n in range(nc)]
        after = [total + rate for total, rate in zip(sums, rates, strict=True)]
        spikes.append([math.ceil(new) - math.ceil(old) for old, new in zip(sums, after, strict=True)])
        sums = after
    return spikes


class Network:
    """Index 0 of W, theta, eta and iota is the first hidden layer."""

    def __init__(self, W, theta, p, window, eta, iota):
        self.W, self.theta, self.p, self.window, self.eta, self.iota = W, theta, p, window, eta, iota
        self.closest_call = math.inf  # how near any comparison came to going the other way
        self.errors = [[0] * len(layer) for layer in theta]  # how often each neuron was corrected

    def at_least(self, value, bound):
        self.closest_call = min(self.closest_call, abs(value - bound))
        return value >= bound

    def train(self, inputs, teacher, settle, rule, levels, ends=True):
        """One sample, with a level for each step in case the rule dithers. Returns all X."""
        W, theta, last = self.W, self.theta, len(self.W) - 1
        V = [[0.0] * len(layer) for layer in theta]
        H = [[0.0] * len(layer[0]) for layer in W]
        D = [0] * len(theta[last])
        history = []
        for t, T in enumerate(teacher):
            X, u = [inputs[t]], []
            for m in range(last + 1):
                U = [
                    sum(w * x for w, x in zip(row, X[m], strict=True)) + A * v
                    for row, v in zip(W[m], V[m], strict=True)
                ]  # 1
                u.append([U[j] - theta[m][j] for j in range(len(U))])  # 3
                X.append([int(self.at_least(value, 0)) for value in u[m]])  # 2, 4
                V[m] = [U[j] - self.p * X[m + 1][j] for j in range(len(U))]  # 5
                H[m] = [A * h + x for h, x in zip(H[m], X[m], strict=True)]  # 17
            history.append([x for layer in X for x in layer])

            e = {last: [x - target for x, target in zip(X[-1], T, strict=True)]}  # 20
            if not rule.timed_errors:
                e[last] = self.count_errors(e[last], D, t >= settle, ends and t == len(teacher) - 1)
            for m in range(last - 1, -1, -1):
                e[m] = []
                for j in range(len(theta[m])):
                    d = sum(e[m + 1][k] * W[m + 1][k][j] for k in range(len(theta[m + 1])))  # 23
                    level, x = 0.5 if rule.fixed_level else levels[t], X[m + 1][j]
                    e[m].append(self.hidden_error(x, u[m][j], d, level, rule) if any(e[m + 1]) else 0)

            for m in range(last + 1):
                for n, error in enumerate(e[m]):
                    W[m][n] = [
                        w - self.eta[m] * error * h for w, h in zip(W[m][n], H[m], strict=True)
                    ]  # 24, 25
                    theta[m][n] += self.iota[m] * error  # 26, 27
                    self.errors[m][n] += abs(error)
        return history

    def hidden_error(self, x, u, d, level, rule):
        if self.at_least(abs(u), self.window):  # g′
            return 0
        if rule.binary_teacher:
            return x - int(self.at_least(x - d, 1 - level if x else level))  # 21, 22, where both are 0.5
        return 0 if self.at_least(level, abs(d)) else int(math.copysign(1, d))

    @staticmethod
    def count_errors(differences, D, decoded, last_step):
        e = [0] * len(D)
        if decoded:
            for k, difference in enumerate(differences):
                D[k] += difference
                if abs(D[k]) > 1 or (D[k] and last_step):
                    e[k] = 1 if D[k] > 0 else -1
                    D[k] -= e[k]
        return e
