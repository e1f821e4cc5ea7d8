"""Right answers, written unlike the course's: with loops, in float32, or by another route."""

import math
import struct

import numpy as np

from course_lib import Value


def parse_idx(data):
    shape = [int.from_bytes(data[4 + 4 * i : 8 + 4 * i], "big") for i in range(data[3])]
    return np.frombuffer(data[len(data) - math.prod(shape) :], "u1").reshape(shape).copy()


def parse_cifar(raw):
    X, y = [], []
    for label, *planes in struct.iter_unpack("B1024s1024s1024s", raw):
        X.append(np.dstack([np.frombuffer(p, np.uint8).reshape(32, 32) for p in planes]))
        y.append(label)
    return np.array(X), np.array(y, np.uint8)


def split_indices(total, held_out, random_seed):
    val = np.random.RandomState(random_seed).choice(total, held_out, replace=False)
    return [np.setdiff1d(np.arange(total), val), sorted(val)]


def flatten(images):
    return np.array([image.ravel() for image in images], dtype=float)


def center(X_train, X_other):
    mean = X_train.sum(axis=0, keepdims=True, dtype=float) / len(X_train)
    return X_train - mean, X_other - mean


def scale(X_train, X_other):
    factor = 1 / math.sqrt(np.mean((X_train - X_train.mean()) ** 2))
    return X_train * factor, X_other * factor


def affine(x, W, b):
    return np.array([row.dot(W) + b for row in x])


def relu(x):
    out = np.zeros(x.shape)
    for i in range(x.shape[0]):
        out[i, :] = np.where(x[i, :] > 0, x[i, :], 0)
    return out


def sigmoid(x):
    return (0.5 + 0.5 * np.tanh(x / 2)).astype(np.float32)


def two_layer_scores(params, X):
    return np.clip(X @ params["W1"] + params["b1"], 0, None) @ params["W2"] + params["b2"]


def softmax(scores, temperature=1.0):
    rows = []
    for row in scores.astype(np.float32) / temperature:
        e = np.exp(row - max(row))
        rows.append(e / sum(e))
    return np.array(rows)


def cross_entropy(scores, y):
    return np.mean([np.logaddexp.reduce(s) - s[label] for s, label in zip(scores, y, strict=True)])


def accuracy(scores, y):
    return sum(row.argmax() == label for row, label in zip(scores, y, strict=True)) / len(y)


def central_difference(f, x, h=1e-5):
    return float(f(x + h) - f(x - h)) / 2 / h


def numerical_gradient(f, x):
    x, grad = np.asarray(x, float), np.empty(x.shape)
    for i in np.ndindex(*x.shape):
        x[i] += 1e-4
        above = f(x)
        x[i] -= 2e-4
        grad[i] = (above - f(x)) / 2e-4
        x[i] += 1e-4
    return grad


def relative_error(a, b):
    if not a.any() and not b.any():
        return 0
    return np.max(abs(a - b)) / np.max(np.maximum(abs(a), abs(b)))


def multiply(a, b):
    return Value(b.data * a.data, [b, a], [a.data, b.data], "*")


def power(a, n):
    node = Value(np.power(a.data, n))
    node.inputs, node.slopes = (a,), (n * np.power(a.data, n - 1),)
    return node


def backpropagate(order):
    for node in order:
        node.grad = int(node is order[-1])
    for node in order[::-1]:
        for i in range(len(node.inputs)):
            node.inputs[i].grad = node.inputs[i].grad + node.grad * node.slopes[i]
    return order


def affine_backward(dout, W):
    return (W @ dout.T).T


def affine_gradients(dout, x):
    return [np.einsum("nd,nj->dj", x, dout), np.ones(len(x)) @ dout]


def relu_backward(dout, x):
    dx = dout.copy()
    for i in range(x.shape[0]):
        dx[i, x[i] < 0] = 0
    return dx


def sigmoid_backward(dout, x):
    return dout * np.exp(-x) / (1 + np.exp(-x)) ** 2


def cross_entropy_backward(scores, y):
    return (softmax(scores) - np.eye(scores.shape[1])[y]) / scores.shape[0]


def l2_penalty(W, reg):
    return 0.5 * reg * np.linalg.norm(W) ** 2


def l2_backward(W, reg):
    return np.float32(reg) * W.astype(np.float32)


def two_layer_gradients(p, X, y, strength):
    h = np.maximum(0, X @ p["W1"] + p["b1"])
    scores = h @ p["W2"] + p["b2"]
    d = cross_entropy_backward(scores, y)
    dz = d @ p["W2"].T * (h > 0)
    grads = {"b2": d.sum(0), "W2": h.T @ d + strength * p["W2"]}
    grads |= {"b1": dz.sum(0), "W1": X.T @ dz + strength * p["W1"]}
    penalty = strength / 2 * ((p["W1"] ** 2).sum() + (p["W2"] ** 2).sum())
    return cross_entropy(scores, y) + penalty, grads


def sample_batch(X, y, batch_size, rng):
    rows = rng.choice(len(y), batch_size, replace=False)
    return X[rows], y[rows]


def sgd_step(params, grads, lr):
    for name, grad in grads.items():
        params[name] = params[name] - lr * grad
    return params


def train(net, X, y, n_steps, size, rate, decay, generator):
    losses = np.zeros(n_steps)
    for step in range(n_steps):
        losses[step], grads = net.loss(*sample_batch(X, y, size, generator))
        sgd_step(net.params, grads, rate * decay ** (step // (len(X) // size)))
        if step % 100 == 0:
            print(step, net.accuracy(X, y))
    return losses


def all_settings(options):
    if not options:
        return [{}]
    name, *others = options
    rest = all_settings({other: options[other] for other in others})
    return [{**setting, name: value} for setting in rest for value in options[name]]


def run_search(settings, score):
    scores = [score(setting) for setting in settings]
    return [(scores[i], dict(settings[i])) for i in np.argsort(scores)[::-1]]


def log_uniform(low, high, rng):
    return low * (high / low) ** rng.random()


def margin_of_error(accuracy, n):
    return 1.959964 * math.sqrt(accuracy - accuracy**2) / math.sqrt(n)


def confusion_matrix(y, predicted, C):
    return np.eye(C)[y].T @ np.eye(C)[predicted]


def worst_errors(probs, y, k):
    return sorted(range(len(y)), key=lambda i: probs[i][y[i]])[:k]


def classes_implied(loss):
    return math.e**loss


def few_of_each(y, k):
    return [i for label in set(y) for i in np.where(y == label)[0][-k:]]


def moving_average(values, window):
    return np.convolve(values, np.ones(window) / window, "valid")
