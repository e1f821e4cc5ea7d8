"""The graph lab (lesson 05): the forward pass and then the backward pass, one node at a time."""

import copy
from collections.abc import Callable, Mapping
from typing import Any

from course_lib.nn.checks import check_range
from course_lib.nn.graph import Value, backpropagate
from course_tools.labs import arithmetic
from course_tools.labs.experiment import Control, Experiment
from course_tools.plots.drawing import Drawing, number, paragraph
from course_tools.plots.graphs import draw_graph, drawable_order


class ChainRule(Experiment):
    """With n operations, `position` 1 to n is forward, n + 1 the turn, and up to 2n + 1 back."""

    title = "Graph lab"
    caption_lines = 3

    def __init__(self, f: Callable[..., Value], inputs: Mapping[str, float]) -> None:
        if not callable(f) or not inputs:
            raise TypeError("Give a function and its inputs: graph(lambda a, b: a * b, a=2, b=3).")
        self.f, self.position, self.trouble = f, 0, ""
        self.controls = [
            Control("button", "next", "Next"),
            Control("button", "back", "Back"),
            Control("button", "finish", "Finish the pass"),
            Control("button", "reset", "Reset"),
        ]
        self.settings = {}
        for name, value in inputs.items():
            value = value.data if isinstance(value, Value) else value
            check_range(f"The input {name}", value, -1e100, 1e100)
            reach = 5 if abs(value) <= 5 else 2 * abs(value)
            values = sorted({round(reach * i / 20, 10) for i in range(-20, 21)} | {float(value)})
            # The "=" keeps an input called, say, "back" apart from the button.
            self.controls.append(Control("slider", f"={name}", name, values))
            self.settings[f"={name}"] = float(value)
        self._build()

    def _build(self) -> None:
        leaves = {key[1:]: Value(value, name=key[1:]) for key, value in self.settings.items()}
        # A copy, since f may use Values of the learner's own, whose gradients must not change.
        self.order = copy.deepcopy(drawable_order(self.f(**leaves)))
        self.operations = [node for node in self.order if node.inputs]
        self._go(self.position)

    def set(self, name: str, value: Any) -> None:
        super().set(name, value)
        try:
            self._build()
            self.trouble = ""
        except (ArithmeticError, ValueError) as error:
            self.trouble = (
                f"✗ There is no result at these inputs: {error}\n"
                "The picture is of the last inputs that had one. Move the slider on."
            )

    def _go(self, position: int) -> None:
        self.position = min(max(position, 0), 2 * len(self.operations) + 1)

    def next(self) -> None:
        self._go(self.position + 1)

    def back(self) -> None:
        self._go(self.position - 1)

    def finish(self) -> None:
        n = len(self.operations)
        self._go(n if self.position < n else 2 * n + 1)

    def reset(self) -> None:
        self._go(0)

    def gradients(self, operations: int) -> dict[Value, float]:
        """The gradients found by going back through only so many operations."""
        done = self.operations[::-1][:operations]
        if not done:
            return {self.order[-1]: 1.0}
        for node in self.order:
            node.grad = 0.0
        backpropagate(done[::-1])
        reached = [done[0], *(source for node in done for source in node.inputs)]
        return {node: node.grad for node in reached}

    def state(self) -> tuple[Value | None, dict[Value, float], list[str]]:
        """The node that this step is about, the gradients so far, and the step in words."""
        n = len(self.operations)
        if self.position == 0:
            return None, {}, ["Only the inputs are known. Press Next to start the forward pass."]
        if self.position <= n:
            node = self.operations[self.position - 1]
            pairs = zip(node.inputs, node.slopes, strict=True)
            slopes = " and ".join(f"{number(s)} for {_name(source)}" for source, s in pairs)
            head = f"Forward, {self.position} of {n}: {_equation(node)}"
            return node, {}, [head, f"It notes its local gradient for later: {slopes}."]
        back = self.position - n - 1
        if back == 0:
            line = "The backward pass starts at the result, whose gradient for itself is 1."
            return self.order[-1], self.gradients(0), [line]
        node, had = self.operations[-back], self.gradients(back - 1)
        lines = [f"Backward, {back} of {n}, through {_equation(node)}: local gradient × upstream."]
        for source, slope in zip(node.inputs, node.slopes, strict=True):
            share = slope * had[node]
            line = f"To {_name(source)}: {arithmetic.times(slope, had[node])}"
            if source in had:
                line += f", added to what it had: {arithmetic.plus(had[source], share)}"
            had[source] = had.get(source, 0.0) + share  # in a * a, both shares are for one node
            lines.append(line)
        return node, self.gradients(back), lines

    def draw(self) -> list[Drawing]:
        active, grads, _ = self.state()
        known = set(self.order) - set(self.operations[self.position :])
        slopes = self.position > len(self.operations) + 1
        return [draw_graph(self.order, known, grads, active, slopes)]

    def caption(self) -> str:
        return self.trouble or "\n".join(self.state()[2])

    def still(self) -> list[Drawing]:
        """The last step of the backward pass, with its arithmetic."""
        demo = copy.copy(self)
        demo.position = 2 * len(self.operations) + 1
        return [*demo.draw(), paragraph(demo.state()[2], size=13)]


def _name(node: Value) -> str:
    if node.name:
        return node.name
    return f"the {node.op} node" if node.op else f"the number {number(node.data)}"


def _equation(node: Value) -> str:
    values = [source.data for source in node.inputs]
    return arithmetic.equation(node.op, values, node.slopes, node.data)
