"""The table of figures, in Markdown."""


class Report:
    def __init__(self, names):
        self.names, self.missed = names, 0
        self._print("Measure", *names, "Target", "Result")
        self._print("---", *["--:"] * len(names), "---", "---")

    def row(self, title, figures, target="", result="", met=True):
        """`figures` are by program."""
        self.missed += not met
        cells = (_short(figures[name]) if name in figures else "" for name in self.names)
        self._print(title, *cells, target, target and f"{result}: {'met' if met else '**missed**'}".lstrip(": "))

    def share(self, title, figures, parts, of="LiteLLM"):
        """Addi's figure is to be one of that many parts of another's, or less."""
        ratio = figures[of] / figures["Addi"]
        self.row(title, figures, f"≤ 1/{parts} of {of}", f"1/{ratio:.1f}", ratio >= parts)

    def _print(self, *cells):
        print("|", " | ".join(cells), "|", flush=True)


def _short(figure):
    if isinstance(figure, tuple):
        return " → ".join(map(_short, figure))
    return f"{figure:,.0f}" if figure >= 100 else f"{figure:.3g}" if figure >= 1 else f"{figure:.2f}"
