"""Benches for rtl/codec."""

import random
from typing import Any

import cocotb

from samnet.host.registers import REJECTED_RESULT
from samnet.reference import nfr
from samnet_tb.blocks.pins import expect, read, settle, start_clock, tick
from samnet_tb.env.bench import parameter

_PACKETS = 60


@cocotb.test()
async def nfr_encoder(_: Any) -> None:
    tc = parameter("Tc")
    for count in range(tc + 1):
        phase = 0
        for (spike,) in nfr.encode(count, 1, tc).tolist():
            await settle(count_i=count, phase_i=phase)
            expect(spike_o=spike)
            phase = read("phase_o")


@cocotb.test()
async def nfr_receiver(_: Any) -> None:
    inputs, tc = parameter("Inputs"), parameter("Tc")
    ncs = [parameter("InputNc")] * inputs + [parameter("OutputNc")] * parameter("Outputs")
    await start_clock(open_i=0, tvalid_i=0)
    for _ in range(_PACKETS):
        length = random.choice([inputs, len(ncs), random.randint(1, len(ncs) + 4)])
        limits = [nc * tc for nc in (ncs * 5)[:length]]
        beats = [random.choice([0, limit, random.randint(0, limit)]) for limit in limits]
        if spoiled := random.random() < 0.3:
            beat = random.randrange(length)
            beats[beat] = limits[beat] + random.choice([1, 2 ** random.randrange(15)])

        counts: dict[str, list[int]] = {"count_is_input_o": [], "count_is_teacher_o": []}
        waiting = list(beats)
        for _ in range(50 * length * max(ncs)):
            offered, is_open = bool(waiting) and random.random() < 0.7, random.random() < 0.7
            await settle(
                tvalid_i=offered, open_i=is_open, tdata_i=(waiting or [0])[0], tlast_i=len(waiting) == 1
            )
            assert is_open or not read("tready_o"), "ready while closed"
            if offered and read("tready_o"):
                waiting.pop(0)
            await tick()
            for flag, seen in counts.items():
                if read(flag):
                    seen.append(read("count_o"))
            if read("ended_o"):
                break

        sound = length in (inputs, len(ncs)) and not spoiled
        expect(ended_o=1, sound_o=sound)
        assert not waiting, "the packet ended early"
        if sound:
            wanted = [
                nfr.spike_count(code, n, tc) for code, nc in zip(beats, ncs, strict=False) for n in range(nc)
            ]
            assert list(counts.values()) == [wanted[: inputs * ncs[0]], wanted[inputs * ncs[0] :]]
            expect(targets_o=length > inputs)


@cocotb.test()
async def nfr_decoder(_: Any) -> None:
    outputs, nc, tc = parameter("Outputs"), parameter("Nc"), parameter("Tc")
    await start_clock(start_i=0, reject_i=0, tready_i=0)
    for _ in range(_PACKETS):
        reject, least = random.random() < 0.2, random.choice([0, tc])
        tallies = [random.randint(least, tc) for _ in range(outputs * nc)]
        wanted = (
            [REJECTED_RESULT] if reject else [sum(tallies[n : n + nc]) for n in range(0, len(tallies), nc)]
        )
        await tick(start_i=not reject, reject_i=reject)
        beats = []
        for _ in range(outputs * (nc + 30)):
            ready = random.random() < 0.6
            await settle(start_i=0, reject_i=0, tready_i=ready, tally_i=(tallies or [0])[0])
            if read("tally_next_o"):
                tallies.pop(0)
            if ready and read("tvalid_o"):
                beats.append((read("tdata_o"), read("tlast_o")))
            await tick()
        assert beats == [(code, n == len(wanted)) for n, code in enumerate(wanted, 1)]
