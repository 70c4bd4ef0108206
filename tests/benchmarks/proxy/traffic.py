"""What each program costs a request. The programs take turns in random order, so that all see the same machine."""

import asyncio
import random
from collections import defaultdict
from functools import partial
from statistics import median

from tests.benchmarks.proxy.client import LARGE, SMALL, ask
from tests.support.streams import STREAMS


async def in_turns(programs, rounds, measure):
    """The median for each program."""
    samples, chance = defaultdict(list), random.Random(1)
    for _ in range(rounds):
        for program in chance.sample(programs, len(programs)):
            samples[program.name].append(await measure(program))
    return {name: median(values) for name, values in samples.items()}


async def first_token(report, programs):
    async def measure(turns, program):
        [timing] = await ask(program, turns)
        await asyncio.sleep(0.15 if turns else 0.03)  # What a program does afterwards must not slow the next one.
        return timing.first_token * 1000

    for title, turns, rounds in (("small request", SMALL, 60), ("400 KB request", LARGE, 20)):
        times = await in_turns(programs, rounds, partial(measure, turns))
        added = {name: time - times["direct"] for name, time in times.items() if name != "direct"}
        report.share(f"Added before the first token, {title}, ms", added, 7)
        best = min(added.keys() - {"Addi", "bare relay"}, key=added.get)
        result = f"1/{added[best] / added['Addi']:.1f} of {best}"
        report.row("the same, against the fastest peer", {}, "below it", result, added["Addi"] < added[best])


async def same_protocol(report, programs):
    """The client speaks the provider's own protocol."""

    async def measure(wire, turns, program):
        model = "openai-responses" if (program.name, wire) == ("LiteLLM", "responses") else wire
        [timing] = await ask(program, turns, wire=model, path=f"/v1/{wire}")
        await asyncio.sleep(0.15 if turns else 0.03)
        return timing.first_token * 1000

    able = [program for program in programs if program.name in ("Addi", "LiteLLM", "direct")]
    for wire in ("messages", "responses"):
        for title, turns, rounds in (("small request", SMALL, 60), ("400 KB request", LARGE, 20)):
            times = await in_turns(able, rounds, partial(measure, wire, turns))
            added = {name: time - times["direct"] for name, time in times.items() if name != "direct"}
            report.share(f"Added before the first token, {wire} to {wire}, {title}, ms", added, 8)


async def chunks(report, programs):
    async def measure(wire, count, pace, program):
        before = program.cpu_seconds()
        await ask(program, chunks=count, pace=pace, wire=wire)
        return (await program.settled_cpu_seconds() - before) / count * 1e6

    for wire in STREAMS:
        able = [program for program in programs if wire in program.wires and program.name != "direct"]
        for title, count, pace, parts in (("2 ms apart", 500, 0.002, 5), ("in a burst", 2000, 0, 4)):
            figures = await in_turns(able, 3, partial(measure, wire, count, pace))
            report.share(f"CPU per chunk, {wire}, {title}, µs", figures, parts)


async def crowd(report, programs):
    async def measure(program):
        timings = await ask(program, chunks=100, pace=0.02, streams=64)
        await program.settled_cpu_seconds()
        return max(timing.whole for timing in timings)

    times = await in_turns(programs, 3, measure)
    ratio = times["Addi"] / times["direct"]
    report.row("64 streams at once, until the last ends, s", times, "≤ 1.1× direct", f"{ratio:.2f}×", ratio <= 1.1)
