"""Holds the core to the register model: addresses, reset values, access, and every bit."""

import logging
import os
from itertools import filterfalse
from pathlib import Path
from typing import Any

import pyuvm
from pyuvm import uvm_reg, uvm_status_e

from samnet.host.registers import LEARNED, Register
from samnet_tb.env import bench
from samnet_tb.env.agents import BusTransfer
from samnet_tb.env.coverage import CoveredTest
from samnet_tb.env.environment import CoreSequence
from samnet_tb.env.predictor import SLVERR
from samnet_tb.env.register_model import DESCRIPTION, BusAdapter, build_register_model

ONES = 2**32 - 1
_SEARCHED = range(0, 0x100, 4)  # for registers that the description does not have


class RegisterSequence(CoreSequence):
    """Asserts for itself, since the model's own checks only log, and skip fields that hardware writes."""

    async def body(self) -> None:
        logging.getLogger("RegModel").setLevel(logging.ERROR)  # or it warns of each volatile field
        self.model = build_register_model(Path(os.environ.get("SAMNET_RDL", DESCRIPTION)))
        self.map, self.adapter = self.model.get_default_map(), BusAdapter("adapter")
        self.map.set_auto_predict()
        self.registers: list[uvm_reg] = self.model.get_registers()
        # The description gives the status of a core that has just been loaded.
        await self.write_burst(Register.PARAMETERS, [0] * self.shape.parameters)
        self._expect_reset_values()
        await self._check(*self.registers)
        await self._check_gaps()
        for register in self.registers:
            read_only = all(field.get_access() == "RO" for field in register.get_fields())
            await (self._check_read_only(register) if read_only else self._walk_bits(register))
        await self._walk_memory()
        await self.env.reset(1)
        self._expect_reset_values()
        await self._check(*self.registers)

    def _expect_reset_values(self) -> None:
        """A field with no reset value shows the core's parameter of the same name."""
        self.model.reset()
        for field in self.model.get_fields():
            if not field.has_reset():
                field.predict(bench.parameter(field.get_name().title().replace("_", "")))

    async def _walk_bits(self, register: uvm_reg) -> None:
        # It ends with every bit unlike its reset value, to expose aliases and a missing reset.
        for word in [0, *(1 << bit for bit in range(32)), register.get_reset() ^ ONES]:
            assert await self._write(register, word), f"{register.get_name()} refused a write"
            await self._check(register)
        if register.get_address() == Register.SAVED:  # which the status mirrors, and reset leaves
            assert await self.read(Register.STATUS) == LEARNED, "status.learned does not follow saved"
            await self._write(register, 1)
        await self._check(*self.registers)

    async def _check_read_only(self, register: uvm_reg) -> None:
        """Past the model, which would refuse these writes itself."""
        for data in (bytes(4), b"\xff" * 4):
            answer = await self.send(BusTransfer(register.get_address(), data))
            assert answer.response == SLVERR, f"{register.get_name()} took a write"
            await self._check(register)

    async def _check(self, *registers: uvm_reg) -> None:
        for register in registers:
            expected, actual = register.get_mirrored_value(), await self._read(register)
            assert actual == expected, f"{register.get_name()}: described as {expected:#x}, read {actual:#x}"

    async def _check_gaps(self) -> None:
        gaps = set(_SEARCHED) - {register.get_address() for register in self.registers}
        for address in sorted(filterfalse(bench.in_mailbox, gaps)):
            for data in (None, bytes(4)):
                answer = await self.send(BusTransfer(address, data))
                assert answer.response == SLVERR, f"{address:#x} answers, but is not described"

    async def _walk_memory(self) -> None:
        (memory,) = self.model.get_memories()
        bits = self.shape.weight_bits - 1
        for index in (0, self.shape.parameters - 1):
            for word in [*(1 << bit for bit in range(bits)), -(1 << bits) & ONES]:
                assert await self._write(memory, index, word), f"parameter {index} refused {word:#x}"
                actual = await self._read(memory, index)
                assert actual == word, f"parameter {index}: wrote {word:#x}, read {actual:#x}"

    async def _write(self, element: Any, *arguments: int) -> bool:
        self.map.set_sequencer(self.env.writer.sequencer, self.adapter)
        return await element.write(*arguments) == uvm_status_e.UVM_IS_OK

    async def _read(self, element: Any, *arguments: int) -> int:
        self.map.set_sequencer(self.env.reader.sequencer, self.adapter)
        status, word = await element.read(*arguments)
        assert status == uvm_status_e.UVM_IS_OK, f"{element.get_name()} refused a read"
        return word


@pyuvm.test()
class RegisterTest(CoveredTest):
    """The registers are as samnet.rdl describes them."""

    sequence = RegisterSequence
