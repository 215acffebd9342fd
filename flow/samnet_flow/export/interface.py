"""The ports of an exported network."""

from dataclasses import dataclass
from typing import Literal, NamedTuple, Self

from samnet.config import Shape
from samnet.host import registers

Bus = Literal["axi", "wishbone"]

CORE_ADDRESS_BITS = 24


class Port(NamedTuple):
    direction: str
    name: str
    bits: int = 1

    @property
    def range(self) -> str:
        return f"[{self.bits - 1:>2}:0]" if self.bits > 1 else " " * 6


def _channel(sender: str, prefix: str, **payload: int) -> list[Port]:
    receiver = "output" if sender == "input" else "input"
    signals = [Port(sender, prefix + name, bits) for name, bits in payload.items()]
    return [*signals, Port(sender, f"{prefix}valid"), Port(receiver, f"{prefix}ready")]


@dataclass(frozen=True)
class Interface:
    bus: Bus = "axi"
    mailbox: bool = False  # samples may go through the registers
    address_bits: int = CORE_ADDRESS_BITS  # of the ports; the network ignores those that it does not need

    @classmethod
    def chosen(cls, shape: Shape, bus: Bus | None, streams_only: bool = False) -> Self:
        """With no bus named, the ports are exactly samnet_core's, which designs already connect to."""
        return cls(bus, not streams_only, registers.address_bits(shape)) if bus else cls()

    def ports(self) -> list[Port]:
        return [
            Port("input", "clk_i"),
            Port("input", "rst_ni"),
            *_channel("input", "s_axis_t", data=16, last=1),
            *_channel("output", "m_axis_t", data=16, last=1),
            *(self._axi_ports() if self.bus == "axi" else self._wishbone_ports()),
            *[Port("output", "irq_o")] * self.mailbox,
        ]

    def vivado_attributes(self) -> dict[str, str]:
        """For the ports whose role its IP packager cannot tell from their names."""
        buses = "s_axis:m_axis" + ":s_axil" * (self.bus == "axi")
        roles = {
            "clk_i": ("clock:1.0 clk_i CLK", f"ASSOCIATED_BUSIF {buses}, ASSOCIATED_RESET rst_ni"),
            "rst_ni": ("reset:1.0 rst_ni RST", "POLARITY ACTIVE_LOW"),
            "irq_o": ("interrupt:1.0 irq_o INTERRUPT", "SENSITIVITY LEVEL_HIGH"),
        }
        return {
            port: f'X_INTERFACE_INFO = "xilinx.com:signal:{role}", X_INTERFACE_PARAMETER = "{parameters}"'
            for port, (role, parameters) in roles.items()
        }

    def _axi_ports(self) -> list[Port]:
        return [
            *_channel("input", "s_axil_aw", addr=self.address_bits),
            *_channel("input", "s_axil_w", data=32, strb=4),
            *_channel("output", "s_axil_b", resp=2),
            *_channel("input", "s_axil_ar", addr=self.address_bits),
            *_channel("output", "s_axil_r", data=32, resp=2),
        ]

    def _wishbone_ports(self) -> list[Port]:
        inputs = {"cyc": 1, "stb": 1, "we": 1, "adr": self.address_bits, "sel": 4, "dat": 32}
        outputs = {"dat": 32, "ack": 1, "err": 1}
        return [
            *(Port("input", f"wb_{name}_i", bits) for name, bits in inputs.items()),
            *(Port("output", f"wb_{name}_o", bits) for name, bits in outputs.items()),
        ]
