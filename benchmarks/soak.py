"""The whole of interpolated XOR on the RTL, beside the model: `python -m benchmarks.soak [VARIANT]`."""

import sys
import time

from tqdm import tqdm

from samnet.data import load_dataset
from samnet.reference.trainer import ReferenceTrainer
from samnet.training.defaults import plan
from samnet.training.job import Options
from samnet.training.loop import train
from samnet_flow.engines import open_compiled_core

_EPOCHS_BETWEEN_CHECKS = 10
_QUICK_VARIANT = "folded:26x2"  # `folded` has only two lanes here, to fit an iCE40UP5K, and takes hours


def main(variant: str = _QUICK_VARIANT) -> None:
    job = plan(load_dataset("xor"), Options())
    config, began = job.config, time.process_time()
    with open_compiled_core(config.shape, variant) as core, tqdm(total=config.epochs, unit="epoch") as bar:
        engines = (core, ReferenceTrainer(config.shape))
        runs = [train(e, config, job.inputs, job.targets, every=_EPOCHS_BETWEEN_CHECKS) for e in engines]
        for rtl, model in zip(*runs, strict=True):
            if rtl.network.sha256 != model.network.sha256:
                sys.exit(f"the RTL differs from the model by epoch {rtl.epoch}; samnet sim xor finds where")
            bar.update(rtl.epoch - bar.n)
    steps = config.epochs * len(job.inputs) * config.shape.steps
    print(f"{steps:,} steps of {config.shape} in {time.process_time() - began:,.0f} CPU seconds")
    print(f"the RTL and the model both end on weights_sha256 {rtl.network.sha256}")


if __name__ == "__main__":
    main(*sys.argv[1:])
