"""rtl/samnet.rdl is the one description of the registers. The RTL, the host and the docs answer to it."""

import pytest

from samnet.config import MAX_PARAMETERS, LayerSettings, Rule, Settings, Shape
from samnet.hardware.variants import find_variant
from samnet.host import registers
from samnet.host.registers import Mailbox, Register
from samnet_flow.export import register_map
from samnet_flow.launcher import SimulationError, launch
from samnet_tb.env import bench
from samnet_tb.env.register_model import DESCRIPTION
from tests.paths import ROOT

# Each parameter has a value of its own, so that none can stand in for another.
SHAPE = Shape(1, (2, 3, 4), 5, 7, 6, 9, frac_bits=13, weight_bits=17, potential_bits=21, settle=8)


@pytest.fixture(scope="module")
def top():
    return register_map.described()


@pytest.fixture(scope="module")
def described(top):
    return {register.absolute_address: register for register in top.registers(unroll=True)}


def word_of(register, value_of):
    return sum(value_of(field) << field.lsb for field in register.fields())


def run_register_test(variant, sources, folder, description=DESCRIPTION):
    launch(
        "icarus",
        bench.TOPLEVEL,
        [*sources, *bench.SOURCES],
        "samnet_tb.core_tests.register_tests",
        defines=bench.DEFINES,
        run_dir=folder,
        parameters=variant.rtl_parameters(SHAPE),
        env={"SAMNET_RDL": description},
    )


def test_the_rtl_is_as_described(variant, sources, tmp_path):
    run_register_test(variant, sources, tmp_path)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("mask[11:0] = 255", "mask[11:0] = 254", "dither_mask: described as 0xfe, read 0xff"),
        ("mask[11:0]", "mask[12:0]", "dither_mask: described as 0x1000, read 0x0"),
        ("sw = rw; hw = r; } mask", "sw = r; hw = r; } mask", "dither_mask took a write"),
        ("layer[4]", "layer[3]", "0x3c answers, but is not described"),
    ],
    ids=["reset value", "width", "access", "missing register"],
)
def test_another_description_fails(old, new, message, sources, tmp_path):
    changed = tmp_path / "changed.rdl"
    changed.write_text(DESCRIPTION.read_text().replace(old, new))
    with pytest.raises(SimulationError, match=message):
        run_register_test(find_variant("tiny"), sources, tmp_path, changed)


def test_the_host_has_the_same_addresses(top, described):
    first_addresses = {child.inst_name.upper(): child.raw_absolute_address for child in top.children()}
    assert first_addresses == {register.name: register.value for register in Register}
    assert [at for at, register in described.items() if register.inst_name == "layer"] == list(
        registers.LAYERS
    )
    assert top.get_child_by_name("parameters").get_property("mementries") == MAX_PARAMETERS


def test_default_settings_are_the_reset_values(described):
    resets = {
        address: word_of(register, lambda field: field.get_property("reset"))
        for address, register in described.items()
        if register.has_sw_writable and address not in (Register.DITHER_STATE, Register.SAVED)
    }
    assert registers.settings_words(Settings()) == resets
    assert described[Register.ID].fields()[0].get_property("reset") == registers.MAGIC


@pytest.mark.parametrize(("rate", "word", "fast"), [(19, 9, 0), (9, 1, 1)])
@pytest.mark.parametrize("flag", Rule._fields)
def test_the_host_packs_settings_into_the_described_fields(described, flag, rate, word, fast):
    rule = Rule(*(name == flag for name in Rule._fields))
    values = {"paper": 0, **rule._asdict(), "random_rounding": 1, "reset_amount": 0x81, "window": 0xC3}
    values |= {"mask": 0x805, "learn": 1, "rate": word, "fast": fast, "threshold_rate": 19}
    settings = Settings(rule, 0x81, 0xC3, 0x805, (LayerSettings(True, rate, 19),) * 4, random_rounding=True)
    words = registers.settings_words(settings)
    assert words == {at: word_of(described[at], lambda field: values[field.inst_name]) for at in words}
    outside_fields = {at: ~word_of(described[at], lambda field: 2**field.width - 1) % 2**32 for at in words}
    assert registers.settings_from_words({at: words[at] | outside_fields[at] for at in words}) == settings


def test_the_host_packs_the_shape_into_the_described_fields(described):
    parameters = {name.lower(): value for name, value in SHAPE.rtl_parameters().items()}
    words = [
        word_of(described[address], lambda field: parameters[field.inst_name.replace("_", "")])
        for address in registers.SHAPES
    ]
    assert registers.shape_words(SHAPE) == words
    assert registers.shape_from_words(words) == SHAPE


def test_the_host_has_the_mailboxs_addresses_and_the_same_bits():
    found = {node.inst_name.upper(): node for node in register_map.described(MAILBOX=True).registers()}
    assert {
        name: found[name].absolute_address for name in found.keys() - Register.__members__
    } == Mailbox.__members__
    for name in ("STATUS", "MAILBOX", "SAMPLE", "RESULT"):
        for field in found[name].fields():
            assert field.width > 1 or getattr(registers, field.inst_name.upper()) == 1 << field.lsb


def test_the_register_page_is_current():
    assert (ROOT / "docs/registers.md").read_bytes() == register_map.register_page(), (
        "run: python -m samnet_flow.export.register_map > docs/registers.md"
    )
