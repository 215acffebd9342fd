"""From users' tables to the codes that the core takes, and back."""

from samnet.data.builtin import BUILTIN_NAMES
from samnet.data.dataset import Dataset, load_dataset, read_rows
from samnet.data.inputs import InputCounts, InputScaling
from samnet.data.reading.files import read_table
from samnet.data.table import Table
from samnet.data.targets import ClassScaling, RegressionScaling, TargetScaling

__all__ = [
    "BUILTIN_NAMES",
    "ClassScaling",
    "Dataset",
    "InputCounts",
    "InputScaling",
    "RegressionScaling",
    "Table",
    "TargetScaling",
    "load_dataset",
    "read_rows",
    "read_table",
]
