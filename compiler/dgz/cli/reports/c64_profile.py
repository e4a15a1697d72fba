"""The tables of `dgz profile --machine c64`."""

from collections import Counter
from collections.abc import Mapping, Sequence

from dgz.cli.console import columns, counted
from dgz.workbench.measure.c64 import Layout
from dgz.workbench.measure.c64_costs import CYCLES_PER_SECOND
from dgz.workbench.measure.c64_profiler import Cost

Row = tuple[str, str]  # a name and its place in the source


def summary(total: Cost, when: str, layout: Layout) -> str:
    lines = [
        f"{counted(total.cycles, 'cycle')} and {counted(total.page_faults, 'page fault')} {when}.",
        "Both are modelled on Ozmoo. The seconds are those of a Commodore 64 with a RAM expansion.",
        "Without one, each page fault also waits about a second for the disk.",
    ]
    if not layout.fits:
        excess = counted(layout.dynamic_bytes - layout.most_dynamic_bytes, "byte")
        lines.append(f"Ozmoo would refuse this story: it has {excess} too much dynamic memory (see `dgz fit`).")
    return "\n".join(lines)


def turn_table(turns: Sequence[Cost], script: Sequence[str], by_faults: bool, top: int) -> str:
    commands = ["(the opening)", *(line[:60] for line in script)]
    costs = {(str(number), commands[number]): cost for number, cost in enumerate(turns)}
    return cost_table(costs, ("line", "command"), by_faults, top)


def cost_table(costs: Mapping[Row, Cost], headings: Row, by_faults: bool, top: int) -> str:
    """The dearest first."""
    order = sorted(costs, key=lambda row: costs[row][::-1] if by_faults else costs[row], reverse=True)
    all_cycles = sum(cost.cycles for cost in costs.values())
    rows: list[list[str | int]] = [["cycles", "", "seconds", "page faults", *headings]]
    for members, label in first_rows(order, top):
        cycles, faults = sum(costs[row].cycles for row in members), sum(costs[row].page_faults for row in members)
        rows.append([cycles, f"{cycles / max(1, all_cycles):.1%}", f"{cycles / CYCLES_PER_SECOND:.2f}", faults, *label])
    return columns(rows, ">>>><<")


def first_rows(order: list[Row], top: int) -> list[tuple[list[Row], Row]]:
    """What each line of a table adds up, and its label. After `top` rows, unless that is 0, one line has the rest."""
    shown, rest = (order[:top], order[top:]) if top else (order, [])
    lines = [([row], row) for row in shown]
    if rest:
        lines.append((rest, (counted(len(rest), "other"), "")))
    return lines


def costs_by_row(cycles: Counter[Row], page_faults: Counter[Row]) -> dict[Row, Cost]:
    return {row: Cost(cycles[row], page_faults[row]) for row in sorted(cycles)}
