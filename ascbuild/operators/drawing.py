"""A DAG as a picture: text for a terminal or a `<pre>`, and Mermaid."""

from collections.abc import Iterator

from ascbuild.source.facts import Dag


def draw(dag: Dag) -> str:
    """A tree from each output down to the inputs. A node that is used again is drawn once, and then only named."""
    nodes = {node.name: node for node in dag.nodes}
    used = {operand for node in dag.nodes for operand in node.operands}
    drawn: set[str] = set()

    def lines(name: str) -> Iterator[str]:
        if name not in nodes or name in drawn:
            yield f"{name} (above)" if name in drawn else name
            return
        drawn.add(name)
        yield f"{name} = {nodes[name].functor}"
        for left, operand in zip(range(len(nodes[name].operands), 0, -1), nodes[name].operands, strict=True):
            first, later = ("|- ", "|  ") if left > 1 else ("`- ", "   ")
            yield from ((later if index else first) + line for index, line in enumerate(lines(operand)))

    return "\n".join(line for name in nodes if name not in used for line in lines(name))


def mermaid(dag: Dag) -> str:
    """Data flows down. Where a node has several operands, the edges give their order."""
    ids = {node.name: node.name for node in dag.nodes}
    lines = ["flowchart TD"]
    for node in dag.nodes:
        lines.append(f'    {node.name}["{_label(node.functor)}"]')
        sources = [operand for operand in node.operands if not operand.startswith("Out")]
        for operand in node.operands:
            if operand not in ids:
                ids[operand] = f"leaf{len(ids) - len(dag.nodes)}"
                lines.append(f'    {ids[operand]}(["{_label(operand)}"])')
        for position, operand in enumerate(sources, 1):
            lines.append(f"    {ids[operand]} -->{f'|{position}|' * (len(sources) > 1)} {node.name}")
        lines += (f"    {node.name} --> {ids[operand]}" for operand in node.operands if operand not in sources)
    return "\n".join(lines)


def _label(text: str) -> str:
    """Mermaid reads a label as HTML and Markdown, so every mark in one is given by its number."""
    return "".join(mark if mark.isalnum() or mark in " ,.-" else f"#{ord(mark)};" for mark in text)
