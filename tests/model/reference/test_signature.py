import numpy as np

from samnet.config import Config, Shape
from samnet.network import initial_network
from samnet.reference import signature
from samnet.reference.trainer import ReferenceTrainer


def test_signatures_of_a_batch_are_the_documented_sum_of_each_samples_values():
    config = Config(Shape(2, (19, 5), 2, 3, 2, 4, settle=1))
    shape, network = config.shape, initial_network(config)
    codes = np.random.default_rng(0).integers(0, 9, (6, 4))
    batched, single = ReferenceTrainer(shape), ReferenceTrainer(shape)
    for trainer in (batched, single):
        trainer.load(network)
    results, signatures = batched.run_signed(codes[:, :2], codes[:, 2:])

    keys = signature.keys(shape.steps + sum(shape.sizes) + shape.parameters).astype(object)
    of_steps, of_columns = keys[: shape.steps], keys[shape.steps :]
    for row, result, signed in zip(codes, results, signatures.tolist(), strict=True):
        before = single.network().parameters
        record = single.run_recorded(row[:2], row[2:])
        states = 2**32 + 2 * record.potentials.astype(object) + record.spikes
        changes = np.diff(record.parameters, axis=0, prepend=before[None])
        total = (
            of_columns[-shape.parameters :] @ before + of_steps @ np.hstack([states, changes]) @ of_columns
        )
        assert signed == record.signature == total % 2**64
        assert result.tolist() == record.result.tolist()
    assert batched.network().sha256 == single.network().sha256 != network.sha256
