"""The C side of an exported network: the register header, the coding, the driver and an example."""

from samnet.data import ClassScaling, RegressionScaling
from samnet.hardware.build import Build
from samnet.host import block, registers
from samnet.host.registers import Mailbox, Register
from samnet.saved import SavedNetwork
from samnet_flow.export.c_coding import coding_files
from samnet_flow.export.c_recordings import recording_values
from samnet_flow.export.generated import Files, render
from samnet_flow.export.register_map import HEADER, register_header

_ADDRESSES = (Register.STATUS, Register.DITHER_STATE, Register.LAYER, Register.SAVED, Register.PARAMETERS)
_CONSTANTS = {register.name: register.value for register in _ADDRESSES} | {
    "BUSY": registers.BUSY,
    "UNLOADED": registers.UNLOADED,
    "LEARNED": registers.LEARNED,
    "REJECTION": registers.REJECTED_RESULT,
}
_MAILBOX_CONSTANTS = {register.name: register.value for register in Mailbox} | {
    "CLAIMED": registers.CLAIMED,
    "ACCEPTING": registers.ACCEPTING,
    "ANSWERED": registers.ANSWERED,
    "LAST": registers.LAST,
    "VALID": registers.VALID,
}


def c_files(saved: SavedNetwork, build: Build, mailbox: bool) -> Files:
    config, shape, targets = saved.config, saved.config.shape, saved.coding.targets
    stages = (registers.settings_words(config.settings(stage)) for stage in range(config.stages))
    shape_words = dict(zip(registers.SHAPES, registers.shape_words(shape), strict=True))
    values = {
        "shape": shape,
        "mailbox": mailbox,
        "constants": _CONSTANTS | (_MAILBOX_CONSTANTS if mailbox else {}),
        "identity": {Register.ID: registers.MAGIC} | shape_words,
        "stages": [[words[address] for address in registers.LAYERS[: shape.layers]] for words in stages],
        "window_bytes": 2 ** registers.address_bits(shape),
        "block_header": block.header(saved),
        "block_bytes": block.block_bytes(shape),
        "parameter_bytes": block.parameter_bytes(shape),
        "factory_block": block.to_block(saved, saved.network) if build.single_port else b"",
        "classifies": isinstance(targets, ClassScaling),
        "target_ranges": targets.ranges if isinstance(targets, RegressionScaling) else (),
    } | recording_values(shape, saved.coding)
    names = ["samnet_network.h", "samnet_network.c", "samnet_block.inc", "example.c"]
    names += ["samnet_mailbox.inc"] * mailbox + ["samnet_sequence.inc"] * shape.frames
    return {
        HEADER: register_header(shape.parameters, mailbox),
        **coding_files(shape, saved.coding),
        **{name: render(name, **values) for name in names},
    }
